shared_module('faults', 'faults.c', dependencies: meson.get_compiler('c').find_library('dl'),
  override_options: ['b_sanitize=none'])

unit_tests += {'numbers': {'sources': files('test-numbers.c'), 'dependencies': text_dep}}
