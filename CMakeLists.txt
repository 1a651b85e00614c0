cmake_minimum_required(VERSION 3.25)
project(updraft VERSION 0.1.0 DESCRIPTION "A fast, exact matchmaker for HTCondor pools" LANGUAGES CXX)

option(UPDRAFT_CUDA "Build the CUDA back end if nvcc is found" ON)
option(UPDRAFT_TESTS "Build the tests and benchmarks" ON)
option(UPDRAFT_WERROR "Make warnings errors" OFF)
set(UPDRAFT_SANITIZERS "" CACHE STRING "What to pass to -fsanitize=")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(CMAKE_POSITION_INDEPENDENT_CODE ON)  # For the shared library.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

include(GNUInstallDirs)
include(cmake/Libraries.cmake)
include(cmake/Cuda.cmake)

add_subdirectory(kernels)
add_subdirectory(host)
add_subdirectory(matchmaker)
add_subdirectory(packaging)

if(UPDRAFT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(NOT UPDRAFT_SANITIZERS STREQUAL "thread")  # TSan crashes on the handwritten loop's target_clones, before main.
    add_subdirectory(bench)
  endif()
endif()
