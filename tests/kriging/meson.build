if adwaita_dep.found()
  with_display = find_program('../gui/with-display.sh')
  kriging_pane_test = executable('test-kriging-pane', 'test-pane.c', '../gui/qd-window-driver.c',
    include_directories: '../gui',
    dependencies: [ui_dep, workload_deps['kriging']])

  test('kriging-pane', with_display, args: kriging_pane_test,
    protocol: 'tap', timeout: 300, env: test_env)
  foreach gl : ['gl-gles', 'gl-disable']
    test('kriging-relief-' + gl, with_display,
      args: ['env', 'GDK_DEBUG=' + gl, kriging_pane_test, '-p', '/pane/relief'],
      protocol: 'tap', timeout: 300, env: test_env)
  endforeach
endif
