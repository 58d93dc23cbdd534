deps = [workload_deps['kriging'], proof_dep]
kriging_proof_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('kriging-proof',
    'qd-kriging-bench.c', 'qd-kriging-check.c', 'qd-kriging-example.c', 'qd-kriging-made-site.c',
    dependencies: deps))
