job_sources = files(
  'qd-bench.c', 'qd-checker.c', 'qd-cpu-lane.c', 'qd-crew.c', 'qd-job.c', 'qd-job-lanes.c',
  'qd-job-plan.c', 'qd-pace.c',
  'qd-job-run.c', 'qd-job-trace.c', 'qd-json.c', 'qd-json-read.c', 'qd-side-files.c', 'qd-speed.c', 'qd-target.c',
  'qd-timing.c', 'qd-workload.c',
)
job_deps = [device_dep, kernels_dep, json_dep, openmp_dep]
job_dep = declare_dependency(
  include_directories: '.',
  dependencies: job_deps,
  link_with: static_library('job', job_sources, dependencies: job_deps),
)
