kernel_sources += files('qd-search-scalar.c')
simd_sources += files('qd-search-simd.c')
device_programs += files('search.cl')
device_headers += files('qd-search-rules.h')
