sources = not netcdf_dep.found() ? ['qd-flow-file-disabled.c'] : [
  'qd-flow-coordinates.c', 'qd-flow-file-read.c', 'qd-flow-file.c', 'qd-flow-geometry.c',
  'qd-flow-grid-file.c', 'qd-flow-grid-mapping.c', 'qd-flow-layout.c', 'qd-flow-levels.c',
  'qd-flow-file-request.c', 'qd-flow-masks.c', 'qd-flow-thickness.c',
  'qd-flow-names.c', 'qd-flow-pair.c', 'qd-flow-rotation.c', 'qd-flow-time-axis.c',
  'mesh/qd-flow-faces.c', 'mesh/qd-flow-mesh-file.c', 'mesh/qd-flow-topology.c',
]
flow_read_dep = declare_dependency(include_directories: '.', dependencies: flow_field_dep,
  link_with: static_library('flow-read', sources, include_directories: 'mesh',
    dependencies: [flow_field_dep, gis_dep, netcdf_library_dep]))
