deps = [workload_dep]
proof_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('proof',
    'qd-bench.c', 'qd-checker.c',
    dependencies: deps))
