deps = [telemetry_pass_dep]
telemetry_plot_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('telemetry-plot',
    'qd-plots.c', 'qd-replay.c', 'qd-strip-chart.c', 'qd-traces.c',
    dependencies: deps))
