deps = [flow_drift_dep, map_dep]
flow_lic_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('flow-lic',
    'qd-flow-backdrop.c', 'qd-flow-ftle.c', 'qd-flow-lic.c', 'qd-flow-marks.c',
    'qd-flow-picture.c', 'qd-flow-region.c', 'qd-flow-shade.c', 'qd-flow-view.c',
    dependencies: deps))
