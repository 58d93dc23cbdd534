deps = [flow_drift_dep, flow_lic_dep]
flow_cloud_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('flow-cloud',
    'qd-release-table.c', 'qd-release.c', 'qd-trails-draw.c', 'qd-trails.c',
    dependencies: [deps, gis_dep]))
