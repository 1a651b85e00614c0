updraft_library(words SOURCES words.cpp PRIVATE PkgConfig::hwy)
updraft_library(workers SOURCES workers.cpp USES words PRIVATE Boost::headers Threads::Threads)
updraft_library(kernels_cpu SOURCES cpu/*.cpp USES workers PRIVATE Boost::headers PkgConfig::hwy)
updraft_library(kernels_auto SOURCES auto/*.cpp USES words PRIVATE Threads::Threads)

if(NOT UPDRAFT_HAS_CUDA)
  updraft_library(kernels_cuda SOURCES cuda/no_cuda.cpp)
  return()
endif()

updraft_library(kernels_cuda SOURCES cuda/cuda_backend.cpp cuda/device.cpp cuda/steps.cpp cuda/decay.cu cuda/rows.cu cuda/top.cu
  USES words)
target_include_directories(updraft_kernels_cuda SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
