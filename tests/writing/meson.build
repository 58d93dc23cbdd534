shared_module('faults', 'faults.c', dependencies: meson.get_compiler('c').find_library('dl'),
  override_options: ['b_sanitize=none'])

unit_tests += {
  'bands': {'sources': files('test-bands.c'), 'dependencies': base_dep},
  'numbers': {'sources': files('test-numbers.c'), 'dependencies': text_dep},
  'png': {'sources': files('test-png.c'), 'dependencies': [png_dep, libpng_dep]},
}
