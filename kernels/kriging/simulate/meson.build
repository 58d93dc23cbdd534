kernel_sources += files('qd-simulation-scalar.c')
fused_simd_sources += files('qd-simulation-simd.c')
device_programs += files('kriging-simulate.cl')
device_headers += files('qd-simulation-steps.h', 'qd-simulation-types.h', 'qd-simulation-waves.h')
