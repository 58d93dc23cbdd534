#include "qd-cpu.h"

QdCpuLevel
qd_cpu_best_level (void)
{
#ifdef __x86_64__
  if (!__builtin_cpu_supports ("avx2") || !__builtin_cpu_supports ("fma")
      || !__builtin_cpu_supports ("bmi2") || !__builtin_cpu_supports ("pclmul"))
    return QD_CPU_PORTABLE;
  if (!__builtin_cpu_supports ("avx512bw") || !__builtin_cpu_supports ("avx512dq")
      || !__builtin_cpu_supports ("avx512vl"))
    return QD_CPU_AVX2;
  return QD_CPU_AVX512;
#else
  return QD_CPU_PORTABLE;
#endif
}

const char *
qd_cpu_level_name (QdCpuLevel level)
{
  static const char *const names[QD_N_CPU_LEVELS] = { "scalar", "portable", "AVX2", "AVX-512" };

  return names[level];
}
