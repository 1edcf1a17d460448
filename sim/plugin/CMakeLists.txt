# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The plugin that qemu-aarch64 loads. QEMU has no sanitizer run-time, so no build gives it one.

armpmu_glob(plugin_sources sim/plugin/*.cpp)
add_library(armpmu-plugin MODULE ${plugin_sources} ../model/core.cpp ../model/decoder.cpp
  ../model/link.cpp ../model/program.cpp)
target_include_directories(armpmu-plugin PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/sim
  ${PROJECT_SOURCE_DIR}/uapi ${PROJECT_SOURCE_DIR}/userlib/include ${PROJECT_SOURCE_DIR}/userlib/src)
target_compile_options(armpmu-plugin PRIVATE -O2 -fno-sanitize=all -fomit-frame-pointer
  -fno-stack-protector -U_GLIBCXX_ASSERTIONS)
target_link_options(armpmu-plugin PRIVATE -fno-sanitize=all)
# As one unit, so that the model's slower paths can be inlined into the callbacks too.
set_target_properties(armpmu-plugin PROPERTIES PREFIX "" UNITY_BUILD ON
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/armpmu)

set(fetched_qemu ${PROJECT_BINARY_DIR}/lib/armpmu/qemu)
file(REMOVE ${fetched_qemu})
if(ARMPMU_QEMU_BUNDLE)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/armpmu)
  file(CREATE_LINK ${ARMPMU_QEMU_BUNDLE} ${fetched_qemu} SYMBOLIC)
endif()
