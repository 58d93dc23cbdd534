/* The few words in which CUDA, OpenCL and host C differ. Device sources and the rule headers they
 * share with the CPU kernels are written in these. */

#ifndef QD_PRELUDE_H
#define QD_PRELUDE_H

#if defined(__CUDACC__)

#include <math.h>
#include <stdint.h>

#define QD_KERNEL extern "C" __global__
#define QD_FN static __device__ __forceinline__
#define QD_SHARED __shared__
#define QD_GLOBAL
#define QD_LOCAL_PTR
#define QD_RESTRICT __restrict__
#define QD_UNROLL _Pragma ("unroll")
#define QD_HAS_DOUBLE 1

#define qd_gid() (blockIdx.x * blockDim.x + threadIdx.x)
#define qd_gid_y() (blockIdx.y * blockDim.y + threadIdx.y)
#define qd_lid() (threadIdx.y * blockDim.x + threadIdx.x)
#define qd_group() (blockIdx.x)
#define qd_barrier() __syncthreads ()
#define qd_global_barrier() __syncthreads () /* also orders a group's writes to global memory */
#define qd_atomic_add(pointer, value) atomicAdd (pointer, value)
#define qd_compare_and_swap(pointer, old, value) atomicCAS (pointer, old, value)
#define qd_sqrtf(x) sqrtf (x)
#define qd_bits_to_float(bits) __uint_as_float (bits)
#define qd_popcount(x) __popc (x)
#define qd_float_to_bits(x) __float_as_uint (x)
#define qd_bits_to_double(bits) __longlong_as_double ((long long) (bits))
#define qd_double_to_bits(x) ((uint64_t) __double_as_longlong (x))

#elif defined(__OPENCL_VERSION__)

#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define QD_HAS_DOUBLE 1
#else
#define QD_HAS_DOUBLE 0
#endif

typedef uchar uint8_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

#define QD_KERNEL __kernel
#define QD_FN static inline __attribute__ ((always_inline))
#define QD_SHARED __local
#define QD_GLOBAL __global
#define QD_LOCAL_PTR __local
#define QD_RESTRICT restrict
#define QD_UNROLL _Pragma ("unroll")

#define qd_gid() ((uint32_t) get_global_id (0))
#define qd_gid_y() ((uint32_t) get_global_id (1))
#define qd_lid() ((uint32_t) (get_local_id (1) * get_local_size (0) + get_local_id (0)))
#define qd_group() ((uint32_t) get_group_id (0))
#define qd_barrier() barrier (CLK_LOCAL_MEM_FENCE)
#define qd_global_barrier() barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define qd_atomic_add(pointer, value) atomic_add (pointer, value)
#define qd_compare_and_swap(pointer, old, value) atomic_cmpxchg (pointer, old, value)
#define qd_sqrtf(x) sqrt (x)
#define qd_bits_to_float(bits) as_float (bits)
#define qd_popcount(x) popcount (x)
#define qd_float_to_bits(x) as_uint (x)
#define qd_bits_to_double(bits) as_double (bits)
#define qd_double_to_bits(x) as_ulong (x)

#else

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define QD_FN static inline __attribute__ ((always_inline, unused))
#define QD_GLOBAL
#define QD_RESTRICT restrict
#define QD_UNROLL _Pragma ("GCC unroll 16")
#define QD_HAS_DOUBLE 1

#define QD_PUN(from, to, value)                                                                    \
  (((union {                                                                                       \
     from in;                                                                                      \
     to out;                                                                                       \
   }){ .in = (value) })                                                                            \
       .out)
#define qd_sqrtf(x) sqrtf (x)
#define qd_bits_to_float(bits) QD_PUN (uint32_t, float, bits)
#define qd_float_to_bits(x) QD_PUN (float, uint32_t, x)
#define qd_bits_to_double(bits) QD_PUN (uint64_t, double, bits)
#define qd_double_to_bits(x) QD_PUN (double, uint64_t, x)

#endif

/* Plain comparisons, because fmin () and its NaN rule keep loops from vectorising. */
#define QD_MIN(a, b) ((a) < (b) ? (a) : (b))
#define QD_MAX(a, b) ((a) > (b) ? (a) : (b))
#define QD_CLAMP(x, low, high) QD_MIN (QD_MAX (x, low), high)

#define QD_PASTE_TOKENS(a, b) a##_##b
#define QD_PASTE(a, b) QD_PASTE_TOKENS (a, b)

#endif
