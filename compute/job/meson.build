job_sources = files(
  'qd-cpu-lane.c', 'qd-job.c', 'qd-job-choice.c', 'qd-job-lanes.c', 'qd-job-run.c',
  'qd-job-trace.c', 'qd-range-limit.c', 'qd-speed.c', 'qd-target.c', 'qd-team.c', 'qd-timing.c',
)
job_deps = [device_dep, kernels_dep, text_dep, openmp_dep]
job_dep = declare_dependency(
  include_directories: '.',
  dependencies: job_deps,
  link_with: static_library('job', job_sources, dependencies: job_deps),
)
