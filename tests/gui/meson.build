test_window = executable('test-window', 'test-window.c', 'qd-window-driver.c', dependencies: ui_dep)
foreach name : workloads
  test('window-' + name, find_program('with-display.sh'),
    args: [test_window, '-p', '/' + name],
    protocol: 'tap',
    timeout: 600,
    env: test_env,
  )
endforeach
