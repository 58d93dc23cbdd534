deps = [telemetry_decode_dep]
telemetry_reduce_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('telemetry-reduce',
    'qd-batch-alarms.c', 'qd-batch-stats.c', 'qd-block-reader.c', 'qd-reducer.c', 'qd-reduction.c',
    dependencies: deps))
