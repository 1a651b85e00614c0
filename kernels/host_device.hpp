#pragma once

/// Marks per-element code, which CUDA kernels and the CPU's scalar path both run.
#ifdef __CUDACC__
#define UPDRAFT_HD __host__ __device__
#else
#define UPDRAFT_HD
#endif
