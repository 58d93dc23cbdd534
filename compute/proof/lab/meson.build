deps = [proof_dep, declare_dependency(include_directories: kernel_includes['lab'])]
reports_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('lab',
    'qd-ceilings.c', 'qd-proofs.c', 'qd-report-export.c', 'qd-report-json.c', 'qd-report.c',
    'qd-subjects.c',
    dependencies: [deps, all_proofs]))
