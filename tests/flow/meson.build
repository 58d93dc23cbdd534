unit_tests += {'flow-animation': {
  'sources': files('test-animation.c'),
  'dependencies': workload_deps['flow'],
}}
