if config.get('QD_HAVE_OPENCL') == 1
  shared_module('opencl-double', 'opencl-double.c',
    dependencies: [gio_dep, cc.find_library('dl')], override_options: ['b_sanitize=none'])
endif

if nvcc.found()
  shared_library('cuda', 'cuda-double.c', soversion: '1', override_options: ['b_sanitize=none'])
endif
