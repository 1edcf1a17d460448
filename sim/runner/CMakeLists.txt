# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Starts programs under QEMU and follows them, for the command.

armpmu_glob(runner_sources sim/runner/*.cpp)
add_library(armpmu-runner STATIC ${runner_sources})
target_include_directories(armpmu-runner PUBLIC include)
file(RELATIVE_PATH bin_to_plugins ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/armpmu)
file(STRINGS ../plugin/QEMU_VERSION qemu_version)
target_compile_definitions(armpmu-runner
  PRIVATE ARMPMU_PLUGIN_DIR_FROM_BIN="${bin_to_plugins}" ARMPMU_QEMU_VERSION="${qemu_version}")
target_link_libraries(armpmu-runner PUBLIC armpmu-sim PRIVATE armpmu-model fmt_headers)
