/* CPU levels. Every "-simd.c" file is compiled once per level with QD_LEVEL set to the level's
 * name, and exports one table of functions; QD_DEFINE_DSP picks among the tables at run time. */

#pragma once

#include <stdbool.h>

#include "prelude.h"

typedef enum
{
  QD_CPU_SCALAR,   /* the plain reference */
  QD_CPU_PORTABLE, /* tuned C, vectorised for whatever the compiler targets */
  QD_CPU_AVX2,
  QD_CPU_AVX512,
  QD_N_CPU_LEVELS,
} QdCpuLevel;

QdCpuLevel qd_cpu_best_level (void);
const char *qd_cpu_level_name (QdCpuLevel level);

/* The name that a symbol has at the level being compiled. */
#define QD_AT_LEVEL(name) QD_PASTE (name, QD_LEVEL)

#if defined(__AVX512F__)
#define QD_VECTOR_BYTES 64
#elif defined(__AVX2__)
#define QD_VECTOR_BYTES 32
#else
#define QD_VECTOR_BYTES 16
#endif

/* Before a loop whose iterations do not depend on one another. Unlike `omp simd`, it lets the
 * compiler keep small arrays inside the loop in registers. */
#ifdef __clang__
#define QD_INDEPENDENT _Pragma ("clang loop vectorize(assume_safety)")
#else
#define QD_INDEPENDENT _Pragma ("GCC ivdep") _Pragma ("GCC unroll 1")
#endif

/* 64 bytes that are each 0 or 1, as bits. A product gathers eight of them in its top byte. */
static inline uint64_t
qd_gather_flags (const uint8_t flags[64])
{
  uint64_t bits = 0;

  for (int i = 0; i < 64; i += 8)
    {
      uint64_t bytes;

      __builtin_memcpy (&bytes, flags + i, sizeof bytes);
      bits |= (bytes * 0x0102040810204080u >> 56) << i;
    }
  return bits;
}

#ifdef __x86_64__
#define QD_X86_OR_PORTABLE(name, level) name##_##level
#else
#define QD_X86_OR_PORTABLE(name, level) name##_portable
#endif

/* Defines `const Type *name (QdCpuLevel)` over name_scalar, name_portable and so on. */
#define QD_DEFINE_DSP(Type, name)                                                                  \
  extern const Type name##_portable, name##_avx2, name##_avx512;                                   \
  const Type *name (QdCpuLevel level)                                                              \
  {                                                                                                \
    static const Type *const tables[QD_N_CPU_LEVELS] = { &name##_scalar, &name##_portable,         \
                                                         &QD_X86_OR_PORTABLE (name, avx2),         \
                                                         &QD_X86_OR_PORTABLE (name, avx512) };     \
    return tables[level];                                                                          \
  }
