unit_tests += {'flow-animation': {
  'sources': files('test-animation.c'),
  'dependencies': workload_deps['flow'],
}}
window_tests += {
  'flow-pane': {'sources': files('test-pane.c'), 'dependencies': workload_deps['flow']},
}
