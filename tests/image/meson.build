window_tests += {
  'image-pane': {
    'sources': files('test-pane.c'),
    'dependencies': [workload_deps['image'], dependency('lcms2', include_type: 'system')],
  },
}
