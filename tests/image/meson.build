window_tests += {
  'image-pane': {
    'sources': files('test-pane.c'),
    'dependencies': [workload_deps['image'], dependency('lcms2', include_type: 'system')],
  },
}
unit_tests += {
  'image-cancelling': {'sources': files('test-cancelling.c'), 'dependencies': image_formats_dep},
  'image-sample': {'sources': files('test-sample.c'), 'dependencies': image_filter_dep},
}
