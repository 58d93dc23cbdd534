deps = [job_dep, declare_dependency(include_directories: kernel_includes['flow'])]
flow_field_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('flow-field',
    'qd-flow-calendar.c', 'qd-flow-cells.c', 'qd-flow-curvilinear.c', 'qd-flow-field.c',
    'qd-flow-grid.c', 'qd-flow-land-mask.c', 'qd-flow-lattice.c', 'qd-flow-mesh.c',
    'qd-flow-metadata.c', 'qd-flow-neighbours.c', 'qd-flow-probe.c', 'qd-flow-triangles.c',
    dependencies: deps))
