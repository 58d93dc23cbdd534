deps = [kriging_output_dep, kriging_simulate_dep]
kriging_report_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('kriging-report',
    'qd-site-findings.c', 'qd-site-maps.c', 'qd-site-report.c',
    dependencies: deps))
