deps = [workloads_dep, proof_dep, batch_dep, declare_dependency(include_directories: kernel_includes['lab'])]
lab_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('lab',
    'qd-ceilings.c', 'qd-chart-bars.c', 'qd-chart-roofline.c', 'qd-chart-sweeps.c',
    'qd-chart-timeline.c', 'qd-chart.c', 'qd-proofs.c', 'qd-report-json.c', 'qd-report-write.c',
    'qd-report.c', 'qd-subjects.c',
    dependencies: [deps, all_proofs]))
