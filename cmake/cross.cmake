# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Toolchain file for Debian's cross compilers. Set ARMPMU_TRIPLE, and ARMPMU_SYSROOT to the
# libraries that scripts/build unpacks, with their headers. The C and C++ runtimes are the
# compiler's, and libraries that are only headers are the host's.

set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ARMPMU_TRIPLE ARMPMU_SYSROOT)
set(CMAKE_SYSTEM_NAME Linux)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${ARMPMU_TRIPLE})
set(CMAKE_C_COMPILER ${ARMPMU_TRIPLE}-gcc)
set(CMAKE_CXX_COMPILER ${ARMPMU_TRIPLE}-g++)
set(CMAKE_SKIP_RPATH ON)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${CMAKE_SYSTEM_PROCESSOR} -L /usr/${ARMPMU_TRIPLE} -E
  LD_LIBRARY_PATH=${ARMPMU_SYSROOT}/lib/${ARMPMU_TRIPLE}:${ARMPMU_SYSROOT}/usr/lib/${ARMPMU_TRIPLE})
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${ARMPMU_SYSROOT}/usr/include)
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${ARMPMU_SYSROOT}/usr/include)

set(CMAKE_FIND_ROOT_PATH ${ARMPMU_SYSROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
# The libraries that libdw itself needs are the guest's business.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,--allow-shlib-undefined")
