shared_module('changes', 'changes.c', dependencies: meson.get_compiler('c').find_library('dl'),
  override_options: ['b_sanitize=none'])

window_tests += {'window-changes': {'sources': files('test-window.c')}}

unit_tests += {'tables': {'sources': files('test-tables.c'), 'dependencies': [text_dep, openmp_dep]}}
