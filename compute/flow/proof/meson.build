deps = [workload_deps['flow'], proof_dep]
flow_proof_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('flow-proof',
    'qd-drift-proof.c',
    'qd-flow-batch-bench.c', 'qd-flow-bench.c', 'qd-flow-check.c', 'qd-flow-example.c',
    'qd-flow-fixture.c',
    dependencies: [deps, netcdf_writer_dep]))
