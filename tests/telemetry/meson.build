unit_tests += {
  'replay': {'sources': files('test-replay.c'), 'dependencies': telemetry_proof_dep},
}
window_tests += {
  'telemetry-pane': {'sources': files('test-pane.c'), 'dependencies': workload_deps['telemetry']},
}
