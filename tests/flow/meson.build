unit_tests += {'flow-animation': {
  'sources': files('test-animation.c'),
  'dependencies': workload_deps['flow'],
}}

if adwaita_dep.found()
  test('flow-pane', find_program('../gui/with-display.sh'),
    args: executable('test-flow-pane', 'test-pane.c', '../gui/qd-window-driver.c',
      include_directories: '../gui',
      dependencies: [ui_dep, workload_deps['flow']]),
    protocol: 'tap',
    timeout: 300,
    env: test_env,
  )
endif
