# What is compiled once for each CPU level. Only the solvers may fuse operations.
simd_sources += files( 'qd-kriging-pairs-simd.c',
  'qd-kriging-quadrants-simd.c', 'qd-kriging-search-simd.c', 'qd-kriging-walk-simd.c')
fused_simd_sources += files('qd-kriging-correlate-simd.c', 'qd-kriging-global-simd.c',
  'qd-kriging-patch-simd.c', 'qd-kriging-solve-simd.c', 'qd-kriging-systems-simd.c')
