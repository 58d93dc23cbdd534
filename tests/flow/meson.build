unit_tests += {'flow-animation': {
  'sources': files('test-animation.c'),
  'dependencies': workload_deps['flow'],
}}
unit_tests += {'flow-lens': {
  'sources': files('test-lens.c'),
  'dependencies': workload_deps['flow'],
}}
unit_tests += {'flow-drifter': {
  'sources': files('test-drifter.c'),
  'dependencies': flow_proof_dep,
}}
if netcdf_dep.found() and find_program('ncgen', required: false).found()
  unit_tests += {'flow-changes': {
    'sources': files('test-changes.c'),
    'dependencies': workload_deps['flow'],
  }}
endif
foreach name : ['pane', 'tools']
  window_tests += {'flow-' + name: {'sources': files('test-' + name + '.c'), 'dependencies': [
    workload_deps['flow'], declare_dependency(include_directories: pane_includes['flow'])]}}
endforeach
