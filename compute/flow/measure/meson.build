deps = [flow_drift_dep]
flow_measure_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('flow-measure',
    'qd-flow-netcdf.c', 'qd-flow-section.c', 'qd-flow-section-path.c', 'qd-flow-section-plot.c',
    'qd-flow-table.c',
    dependencies: [deps, netcdf_writer_dep]))
