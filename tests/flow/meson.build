unit_tests += {'flow-animation': {
  'sources': files('test-animation.c'),
  'dependencies': workload_deps['flow'],
}}
unit_tests += {'flow-lens': {
  'sources': files('test-lens.c'),
  'dependencies': workload_deps['flow'],
}}
if netcdf_dep.found() and find_program('ncgen', required: false).found()
  unit_tests += {'flow-changes': {
    'sources': files('test-changes.c'),
    'dependencies': workload_deps['flow'],
  }}
endif
window_tests += {
  'flow-pane': {'sources': files('test-pane.c'), 'dependencies': [workload_deps['flow'],
    declare_dependency(include_directories: '../../ui/flow')]},
}
