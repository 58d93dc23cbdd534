kernel_sources += files('qd-flow-dsp.c')
simd_sources += files('qd-flow-simd.c')
device_programs += files('flow.cl')
device_headers += files('qd-flow-rules.h', 'qd-flow-globe-rules.h', 'qd-flow-lens.h',
  'qd-flow-cell-rules.h', 'qd-flow-run-rules.h')

kernel_sources += files('qd-drift-dsp.c')
simd_sources += files('qd-drift-simd.c')
device_programs += files('flow-drift.cl')
device_headers += files('qd-drift-rules.h', 'qd-drift-axes-rules.h')
