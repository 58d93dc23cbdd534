shaded_deps = [workload_deps['flow'], workload_deps['image'], workload_deps['kriging'],
  declare_dependency(include_directories: [pane_includes['flow'], '../../ui/image', pane_includes['kriging']])]

window_tests += {
  'display-shaders': {
    'sources': files('test-shaders.c', 'qd-likeness.c'),
    'dependencies': [shaded_deps, dependency('lcms2', include_type: 'system')],
  },
  'display-panes': {
    'sources': files('test-panes.c', 'qd-likeness.c'),
    'dependencies': shaded_deps,
    'variants': {
      '-other-gl': [other_gl, ['-p', '/exported']],
      '-no-gl': [no_gl, ['-p', '/exported']],
    },
  },
}
