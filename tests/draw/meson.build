shared_module('slow-fonts', 'slow-fonts.c', override_options: ['b_sanitize=none'],
  dependencies: [meson.get_compiler('c').find_library('dl'), dependency('fontconfig')])

unit_tests += {
  'draw': {'sources': files('test-draw.c'), 'dependencies': map_dep},
  'coast': {'sources': files('test-coast.c'), 'dependencies': map_dep},
}
