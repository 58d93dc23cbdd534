deps = [reports_dep, draw_dep]
charts_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('charts',
    'qd-chart-bars.c', 'qd-chart-data.c', 'qd-chart-paint.c', 'qd-chart-roofline.c',
    'qd-chart-sweeps.c', 'qd-chart-timeline.c', 'qd-chart.c',
    dependencies: deps))
