# Sets UPDRAFT_HAS_CUDA. FindCUDAToolkit is not used, since that of CMake 3.25.1 fails on a toolkit without nvToolsExt.
set(UPDRAFT_HAS_CUDA OFF)
if(NOT UPDRAFT_CUDA)
  message(STATUS "Updraft: UPDRAFT_CUDA is off, so this build is CPU-only")
  return()
endif()

include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  message(STATUS "Updraft: nvcc was not found, so this build is CPU-only")
  return()
endif()

# Machine code for each family that this nvcc knows. The PTX serves all other GPUs, and the tests interpret it.
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known)
string(REGEX MATCHALL "_(80|90|100|120)\n" later "${known}")
list(TRANSFORM later REPLACE "_([0-9]+)\n" "\\1-real")
set(CMAKE_CUDA_ARCHITECTURES 75 ${later} CACHE STRING "The GPUs to compile for")
enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  message(STATUS "Updraft: nvcc ${CMAKE_CUDA_COMPILER_VERSION} is older than 12, so this build is CPU-only")
  return()
endif()

# CMake 3.25.1 does not know that nvcc has C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)  # So that the program starts where CUDA is not installed.
set(UPDRAFT_HAS_CUDA ON)
message(STATUS "Updraft: the CUDA back end is built in (nvcc ${CMAKE_CUDA_COMPILER_VERSION})")
