deps = [draw_dep]
map_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('map',
    'qd-coast.c', 'qd-graticule.c', 'qd-gshhg.c',
    'qd-map-layer.c', 'qd-projection.c', 'qd-viewport.c',
    dependencies: [deps, netcdf_library_dep]))
