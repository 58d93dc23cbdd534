unit_tests += {
  'replay': {'sources': files('test-replay.c'), 'dependencies': workload_deps['telemetry']},
}
