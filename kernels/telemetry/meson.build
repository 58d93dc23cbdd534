kernel_sources += files('qd-telemetry-crc.c', 'qd-telemetry-scalar.c')
simd_sources += files('qd-telemetry-frames-simd.c', 'qd-telemetry-simd.c')
device_programs += files('telemetry.cl')
device_headers += files('qd-telemetry-rules.h', 'qd-telemetry-summary.h')
