kernel_sources += files('qd-ceiling-dsp.c')
fused_simd_sources += files('qd-ceiling-simd.c')
device_programs += files('ceiling.cl')
