deps = [flow_field_dep, map_dep]
flow_series_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('flow-series',
    'qd-flow-coast.c', 'qd-flow-dates.c', 'qd-flow-mean.c',
    'qd-flow-beside.c', 'qd-flow-file-cache.c', 'qd-flow-reader.c', 'qd-flow-scale.c', 'qd-flow-series-list.c',
    'qd-flow-series.c', 'qd-flow-slice.c', 'qd-flow-time-series.c',
    dependencies: [deps, flow_read_dep]))
