deps = [batch_dep, proof_dep]
sched_proof_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('sched-proof',
    'qd-schedule-bench.c',
    dependencies: deps))
