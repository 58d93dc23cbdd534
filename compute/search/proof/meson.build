deps = [workload_deps['search'], search_kernels_dep, proof_dep]
search_proof_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('search-proof',
    'qd-search-bench.c', 'qd-search-check.c', 'qd-search-example.c',
    dependencies: deps))
