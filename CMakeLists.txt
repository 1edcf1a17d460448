# SPDX-License-Identifier: GPL-2.0-only OR MIT
cmake_minimum_required(VERSION 3.22)
file(STRINGS VERSION armpmu_version LIMIT_COUNT 1)
project(armpmu
  VERSION ${armpmu_version}
  DESCRIPTION "Arm PMU counters that are right, or say why there are none"
  LANGUAGES C CXX ASM)

option(ARMPMU_WITH_SIM "Build the simulator" ON)
option(ARMPMU_BUILD_COMMAND "Build the armpmu command" ${PROJECT_IS_TOP_LEVEL})
option(ARMPMU_INSTALL "Generate install rules" ${PROJECT_IS_TOP_LEVEL})
option(ARMPMU_WERROR "Treat warnings as errors" OFF)
set(ARMPMU_QEMU_BUNDLE "" CACHE PATH "A QEMU from scripts/fetch-qemu, to put beside the plugin")
set(ARMPMU_TESTS "" CACHE STRING "Tests to build: host, guest, bench, fuzz or nothing")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/settings.cmake)
include(cmake/libraries.cmake)
if(ARMPMU_BUILD_COMMAND)
  include(cmake/command.cmake)
endif()
add_custom_target(armpmu-product)
foreach(target armpmu armpmu-static armpmu-shared armpmu-sim)
  if(TARGET ${target})
    add_dependencies(armpmu-product ${target})
  endif()
endforeach()
if(ARMPMU_INSTALL)
  include(cmake/install.cmake)
endif()
if(ARMPMU_TESTS)
  include(cmake/tests.cmake)
endif()
