// Macros that let one function compile for the host and for a GPU.
#pragma once

#if defined(__HIP__) && !defined(__CUDACC__)
#include <hip/hip_runtime.h>  // What nvcc declares by itself.
#endif

#if defined(__CUDACC__) || defined(__HIP__)
/// 1 in a file that a GPU compiler translates, 0 in plain C++.
#define BERTH_GPU_COMPILER 1
/// Marks a function that kernels may call.
#define BERTH_FUNCTION __host__ __device__
#else
#define BERTH_GPU_COMPILER 0
#define BERTH_FUNCTION
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
/// 1 while the compiler generates code for the GPU.
#define BERTH_ON_DEVICE 1
#else
#define BERTH_ON_DEVICE 0
#endif

#if defined(__CUDA_ARCH__)
// Device code cannot refer to a host variable, not even to an empty one.
#define BERTH_FUNCTION_OBJECT [[maybe_unused]] __device__ constexpr
#else
#define BERTH_FUNCTION_OBJECT inline constexpr
#endif

/// For functions in a header that kernels call in their inner loops.
#define BERTH_INLINE_FUNCTION BERTH_FUNCTION inline __attribute__((always_inline))

/// Opens a lambda that can be launched on any execution space. It captures by value.
#define BERTH_LAMBDA [=] BERTH_FUNCTION

// Goes before a host-device template to let it call host-only code. In a kernel nvcc would drop
// such a call in silence, so whatever it calls must also be checked by policies/callers.hpp.
#if defined(__NVCC__)
#define BERTH_DETAIL_UNCHECKED _Pragma("nv_exec_check_disable")
#else
#define BERTH_DETAIL_UNCHECKED
#endif

// Goes before a deduction guide that kernels use. Clang before 22 takes it for the host's.
#if defined(__clang__) && !defined(__NVCC__) && __clang_major__ < 22
#define BERTH_DETAIL_GUIDE BERTH_FUNCTION
#else
#define BERTH_DETAIL_GUIDE
#endif

// These go before a loop. An array stays in a GPU's registers only if all loops over it unroll.
#if BERTH_ON_DEVICE
#define BERTH_DETAIL_UNROLLED _Pragma("unroll")
#define BERTH_DETAIL_ROLLED _Pragma("unroll 1")
#else
#define BERTH_DETAIL_UNROLLED
#define BERTH_DETAIL_ROLLED
#endif
