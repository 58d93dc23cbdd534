deps = [telemetry_plot_dep]
telemetry_output_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('telemetry-output',
    'qd-pass-export.c', 'qd-pass-report.c',
    dependencies: deps))
