window_tests += {'kriging-pane': {
  'sources': files('test-pane.c'),
  'dependencies': workload_deps['kriging'],
  'variants': {
    '-gles': ['GDK_DEBUG=gl-gles', ['-p', '/pane/relief']],
    '-no-gl': ['GDK_DEBUG=gl-disable', ['-p', '/pane/relief']],
  },
}}

unit_tests += {'kriging-soft': {
  'sources': files('test-soft.c'),
  'dependencies': workload_deps['kriging'],
}}
