batch_sources = files(
  'qd-batch.c', 'qd-batch-chart.c', 'qd-batch-lanes.c', 'qd-batch-run.c',
)
batch_deps = [job_dep, sched_dep, draw_dep]
batch_dep = declare_dependency(
  include_directories: '.',
  dependencies: batch_deps,
  link_with: static_library('batch', batch_sources, dependencies: batch_deps),
)
