deps = [flow_series_dep, map_dep]
flow_drift_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('flow-drift',
    'qd-drift-time.c', 'qd-drifter.c', 'qd-ftle.c', 'qd-particles.c',
    dependencies: deps))
