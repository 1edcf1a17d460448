# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Compiler settings and helpers that every target of the project shares.

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "armpmu needs GCC 12 or later, and this is ${CMAKE_CXX_COMPILER_VERSION}: "
    "install g++-12, then run 'make clean' and 'CC=gcc-12 CXX=g++-12 make'")
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# A target is compiled as one unit, which takes a fraction of the time. `make lint` checks that each
# file also compiles alone.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
  $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-psabi>)
# GCC 12 reports overlaps in std::string's own code (GCC bug 105329).
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>)
if(ARMPMU_WERROR)
  add_compile_options(-Werror)
endif()
add_compile_definitions(_FILE_OFFSET_BITS=64)

find_package(Threads REQUIRED)

# Sets <out> to the files that match the patterns, which are relative to the project's root.
function(armpmu_glob out)
  cmake_parse_arguments(PARSE_ARGV 1 arg "RECURSE" "" "")
  list(TRANSFORM arg_UNPARSED_ARGUMENTS PREPEND ${PROJECT_SOURCE_DIR}/)
  if(arg_RECURSE)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${arg_UNPARSED_ARGUMENTS})
  else()
    file(GLOB files CONFIGURE_DEPENDS ${arg_UNPARSED_ARGUMENTS})
  endif()
  set(${out} ${files} PARENT_SCOPE)
endfunction()

# Links <target> to those of the named targets that this configuration builds.
function(armpmu_link_available target scope)
  foreach(library IN LISTS ARGN)
    if(TARGET ${library})
      target_link_libraries(${target} ${scope} ${library})
    endif()
  endforeach()
endfunction()

# Finds a header-only dependency and makes it the target <name>.
function(armpmu_find_headers name header debian_package)
  find_path(ARMPMU_${name}_INCLUDE_DIR ${header})
  if(NOT ARMPMU_${name}_INCLUDE_DIR)
    message(FATAL_ERROR "armpmu needs <${header}>: install ${debian_package}")
  endif()
  add_library(${name} INTERFACE IMPORTED)
  target_include_directories(${name} INTERFACE ${ARMPMU_${name}_INCLUDE_DIR})
endfunction()

# Finds a compiled dependency and makes it the target <name>.
function(armpmu_find_library name library debian_package)
  find_library(ARMPMU_${name}_LIBRARY ${library})
  if(NOT ARMPMU_${name}_LIBRARY)
    message(FATAL_ERROR "armpmu needs lib${library}: install ${debian_package}")
  endif()
  add_library(${name} INTERFACE IMPORTED)
  target_link_libraries(${name} INTERFACE ${ARMPMU_${name}_LIBRARY})
endfunction()
