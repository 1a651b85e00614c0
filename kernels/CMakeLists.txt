updraft_library(workers SOURCES workers.cpp PRIVATE Boost::headers Threads::Threads)
updraft_library(kernels_cpu SOURCES cpu/cpu_backend.cpp cpu/tile.cpp cpu/tile_solver.cpp USES workers PRIVATE Boost::headers PkgConfig::hwy)
updraft_library(kernels_auto SOURCES auto/auto_backend.cpp auto/known_answer.cpp)

if(NOT UPDRAFT_HAS_CUDA)
  updraft_library(kernels_cuda SOURCES cuda/no_cuda.cpp)
  return()
endif()

updraft_library(kernels_cuda SOURCES cuda/cuda_backend.cu)

if(UPDRAFT_TESTS)
  # CUDA 13 keeps Thrust in a folder of its own, which only nvcc searches by itself.
  find_path(UPDRAFT_THRUST_DIR thrust/version.h HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} PATH_SUFFIXES cccl REQUIRED)
  updraft_library(kernels_cuda_emulated SOURCES cuda/emulated_backend.cpp)
  target_include_directories(updraft_kernels_cuda_emulated SYSTEM PRIVATE ${UPDRAFT_THRUST_DIR} ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_compile_definitions(updraft_kernels_cuda_emulated
    PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP
    INTERFACE UPDRAFT_HAS_CUDA)
endif()
