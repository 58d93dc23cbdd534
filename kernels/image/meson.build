generate_networks = [import('python').find_installation(), files('generate_networks.py')]

kernel_sources += files('qd-image-scalar.c')
simd_sources += files('qd-image-simd.c', 'qd-median-column-simd.c', 'qd-median-histogram-simd.c',
  'qd-median-staged-simd.c', 'qd-median-rank-simd.c')
device_programs += files('image.cl')
device_headers += files('qd-image-rules.h', 'qd-image-staged.h', 'qd-median-device.h')
generated_headers += {'qd-median-networks.h': [generate_networks, 'columns', '@OUTPUT@']}
simd_sources += custom_target(output: 'qd-median-stages.h',
  command: [generate_networks, 'stages', '@OUTPUT@'])
