deps = [workload_deps['telemetry'], proof_dep]
telemetry_proof_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('telemetry-proof',
    'qd-telemetry-bench-captures.c', 'qd-telemetry-bench.c', 'qd-telemetry-check.c',
    'qd-telemetry-example.c',
    dependencies: deps))
