kernel_sources += files('qd-kriging-dsp.c', 'qd-kriging-quadrant-sets.c', 'qd-kriging-reference.c')
simd_sources += files('qd-kriging-pairs-simd.c', 'qd-kriging-search-simd.c')
fused_simd_sources += files('qd-kriging-global-simd.c', 'qd-kriging-solve-simd.c')
device_programs += files('kriging.cl', 'kriging-global.cl', 'kriging-single.cl')
device_headers += files('qd-kriging-batch.h', 'qd-kriging-correlations.h', 'qd-kriging-local.h',
  'qd-kriging-model.h', 'qd-kriging-nearest.h', 'qd-kriging-offsets.h', 'qd-kriging-pairs.h',
  'qd-kriging-quadrants.h', 'qd-kriging-ranking.h', 'qd-kriging-real.h', 'qd-kriging-rules.h',
  'qd-kriging-sets.h', 'qd-kriging-single-search.h', 'qd-kriging-single-solve.h',
  'qd-kriging-soft.h', 'qd-kriging-system.h', 'qd-kriging-types.h')
