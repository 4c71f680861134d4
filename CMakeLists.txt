cmake_minimum_required(VERSION 3.21)
project(jitstat VERSION 1.0.0 LANGUAGES C
        DESCRIPTION "A profiler for language VMs: which bytecode left the fast path, why, and when")

option(JITSTAT_VIEWER "Build jitview, which needs ncursesw, GLib, json-c and Expat" ${PROJECT_IS_TOP_LEVEL})
option(JITSTAT_ADAPTERS "Build the adapters of the VMs that are found" ${PROJECT_IS_TOP_LEVEL})
option(JITSTAT_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  include(CMakeDependentOption)
  cmake_dependent_option(BUILD_TESTING "Build the tests and benchmarks" ON JITSTAT_VIEWER OFF)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${JITSTAT_WERROR}>:-Werror>)

# The build tree is laid out as the installed one, so jitview finds its adapters in either.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(PkgConfig REQUIRED)

add_subdirectory(format)
add_subdirectory(recorder)
if(JITSTAT_VIEWER)
  add_subdirectory(viewer)
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
