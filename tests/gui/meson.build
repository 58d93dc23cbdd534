window_test_dep = declare_dependency(
  include_directories: '.',
  dependencies: ui_dep,
  link_with: static_library('window-driver', 'qd-window-driver.c', dependencies: ui_dep,
    build_by_default: false),
)

window_tests += {
  'window': {'sources': files('test-window.c')},
  'window-dialogs': {'sources': files('test-dialogs.c')},
  'window-documents': {'sources': files('test-documents.c')},
  'window-fallback': {'sources': files('test-fallback.c'), 'dependencies': fake_driver_dep},
  'window-files': {'sources': files('test-files.c')},
  'window-fit': {'sources': files('test-fit.c'),
    'variants': {'-chinese': [['QUADRANT_LOCALE_DIR=' + meson.project_build_root() / 'po'], ['zh_CN']]}},
  'window-input': {'sources': files('test-input.c')},
  'window-leaving': {'sources': files('test-leaving.c')},
  'window-migration': {'sources': files('test-migration.c')},
  'window-model': {'sources': files('test-model.c')},
  'window-questions': {'sources': files('test-questions.c')},
  'window-restoring': {'sources': files('test-restoring.c')},
  'window-stages': {'sources': files('test-stages.c'),
    'dependencies': [workload_deps['flow'], workload_deps['image'], workload_deps['kriging'],
      declare_dependency(include_directories: [pane_includes['flow'], '../../ui/image', pane_includes['kriging']])]},
  'window-text': {'sources': files('test-text.c')},
  # Before 2.76 GLib keeps freed objects in slabs, which would be weighed as growth.
  'window-soak': {'sources': files('test-soak.c', 'qd-monkey.c'), 'dependencies': fake_driver_dep,
    'variants': {'': [['G_SLICE=always-malloc'], []]}},
}

with_display = find_program('with-display.sh')
window_env = environment(test_env + {'G_TEST_SRCDIR': meson.current_source_dir()})
window_env.prepend('PATH', meson.project_build_root() / 'app')

foreach name, unit : window_tests
  program = executable('test-' + name, unit['sources'],
    dependencies: [window_test_dep, unit.get('dependencies', [])],
    build_by_default: false)
  foreach suffix, words : {'': [[], []]} + unit.get('variants', {})
    test(name + suffix, with_display,
      args: ['env', words[0], program, words[1]],
      depends: quadrant_cli,
      suite: [test_areas.get(name, 'gui')] + (name == 'window-soak' ? ['soak'] : []),
      protocol: 'tap',
      timeout: 900,
      env: window_env,
    )
  endforeach
endforeach
