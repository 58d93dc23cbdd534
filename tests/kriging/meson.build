pane_test_dep = declare_dependency(sources: files('qd-pane-fixture.c'),
  include_directories: pane_includes['kriging'], dependencies: workload_deps['kriging'])

foreach subject : ['samples', 'simulation', 'site', 'variogram']
  window_tests += {'kriging-pane-' + subject: {
    'sources': files('test-pane-' + subject + '.c'),
    'dependencies': pane_test_dep,
  }}
endforeach

window_tests += {'kriging-pane': {
  'sources': files('test-pane.c'),
  'dependencies': pane_test_dep,
  'variants': {
    '-other-gl': [other_gl, ['-p', '/pane/relief']],
    '-no-gl': [no_gl, ['-p', '/pane/relief']],
  },
}}

unit_tests += {'kriging-soft': {
  'sources': files('test-soft.c'),
  'dependencies': [workload_deps['kriging'],
    declare_dependency(include_directories: kriging_device_includes)],
}}

unit_tests += {'kriging-overlay': {
  'sources': files('test-overlay.c'),
  'dependencies': workload_deps['kriging'],
}}

unit_tests += {'kriging-samples': {
  'sources': files('test-samples.c'),
  'dependencies': workload_deps['kriging'],
}}

window_tests += {'kriging-volume': {
  'sources': files('test-volume.c'),
  'dependencies': [workload_deps['kriging'],
    declare_dependency(include_directories: pane_includes['kriging'])],
  'variants': {'-other-gl': [other_gl, ['-p', '/volume/opengl']]},
}}
