lab_deps = [workloads_dep, declare_dependency(include_directories: kernel_includes['lab'])]
lab_dep = declare_dependency(
  include_directories: '.',
  dependencies: lab_deps,
  link_with: static_library('lab',
    'qd-ceilings.c', 'qd-chart.c', 'qd-chart-bars.c', 'qd-chart-roofline.c', 'qd-chart-sweeps.c',
    'qd-chart-timeline.c', 'qd-report.c', 'qd-report-json.c', 'qd-report-write.c', 'qd-subjects.c',
    dependencies: lab_deps),
)
