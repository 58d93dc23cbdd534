kernel_sources += files('qd-kriging-dsp.c', 'qd-kriging-quadrant-sets.c', 'qd-kriging-reference.c',
  'qd-kriging-search.c')
simd_sources += files('qd-kriging-pairs-simd.c', 'qd-kriging-search-simd.c')
fused_simd_sources += files('qd-kriging-global-simd.c', 'qd-kriging-solve-simd.c')
device_headers += files('qd-kriging-correlations.h', 'qd-kriging-formulas.h', 'qd-kriging-nearest.h',
  'qd-kriging-pairs.h', 'qd-kriging-quadrants.h', 'qd-kriging-ranking.h', 'qd-kriging-real.h',
  'qd-kriging-rules.h', 'qd-kriging-system.h', 'qd-kriging-types.h')
subdir('device')
