unit_tests += {
  'replay': {'sources': files('test-replay.c'), 'dependencies': workload_deps['telemetry']},
}
window_tests += {
  'telemetry-pane': {'sources': files('test-pane.c'), 'dependencies': workload_deps['telemetry']},
}
