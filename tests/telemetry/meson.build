unit_tests += {
  'replay': {'sources': files('test-replay.c'), 'dependencies': workload_deps['telemetry']},
}

if adwaita_dep.found()
  test('telemetry-pane', find_program('../gui/with-display.sh'),
    args: executable('test-telemetry-pane', 'test-pane.c', '../gui/qd-window-driver.c',
      include_directories: '../gui',
      dependencies: [ui_dep, workload_deps['telemetry']]),
    protocol: 'tap',
    timeout: 300,
    env: test_env,
  )
endif
