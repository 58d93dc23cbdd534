deps = [flow_measure_dep, flow_lic_dep]
flow_figure_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('flow-figure',
    'qd-flow-arrows.c', 'qd-flow-export.c', 'qd-flow-figure.c', 'qd-flow-key.c',
    'qd-flow-viewport.c',
    dependencies: [deps, gis_dep]))
