#pragma once

/// Marks per-element code, which CUDA kernels and the CPU's scalar path both run.
#ifdef __CUDACC__
#define UPDRAFT_HD __host__ __device__
#else
#define UPDRAFT_HD
#endif

/// For a loop that mostly ends in its first round, where nvcc's unrolling only adds instructions.
#ifdef __CUDA_ARCH__
#define UPDRAFT_NO_UNROLL _Pragma("unroll 1")
#else
#define UPDRAFT_NO_UNROLL
#endif
