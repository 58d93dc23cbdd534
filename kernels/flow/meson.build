kernel_sources += files('qd-flow-dsp.c')
simd_sources += files('qd-flow-simd.c')
device_programs += files('flow.cl')
device_headers += files('qd-flow-rules.h', 'qd-flow-globe-rules.h', 'qd-flow-lens.h')
