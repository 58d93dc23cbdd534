if adwaita_dep.found()
  test('kriging-pane', find_program('../gui/with-display.sh'),
    args: executable('test-kriging-pane', 'test-pane.c', '../gui/qd-window-driver.c',
      include_directories: '../gui',
      dependencies: [ui_dep, workload_deps['kriging']]),
    protocol: 'tap',
    timeout: 300,
    env: test_env,
  )
endif
