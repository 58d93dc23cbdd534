batch_deps = [job_dep, sched_dep, draw_dep]
batch_dep = declare_dependency(
  include_directories: '.',
  dependencies: batch_deps,
  link_with: static_library('batch',
    'qd-schedule-bench.c',
    dependencies: batch_deps),
)
