kernel_sources += files('qd-image-scalar.c')
simd_sources += files('qd-image-simd.c')
device_programs += files('image.cl')
device_headers += files('qd-image-rules.h')
