deps = [draw_dep]
map_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('map',
    'qd-graticule.c', 'qd-map-layer.c', 'qd-projection.c', 'qd-viewport.c',
    dependencies: deps))
