kernel_sources += files('qd-kriging-candidates.c', 'qd-kriging-dsp.c', 'qd-kriging-reference.c',
  'qd-kriging-search.c')
device_headers += files('qd-kriging-formulas.h', 'qd-kriging-lags.h', 'qd-kriging-nearest.h',
  'qd-kriging-pairs.h',
  'qd-kriging-patches.h', 'qd-kriging-quadrants.h', 'qd-kriging-ranking.h', 'qd-kriging-real.h',
  'qd-kriging-rules.h', 'qd-kriging-system.h', 'qd-kriging-types.h')
subdir('device')
subdir('simd')
subdir('simulate')
