deps = [kriging_read_dep]
kriging_site_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('kriging-site',
    'qd-boundary-read.c', 'qd-boundary.c', 'qd-drift-raster.c', 'qd-site-places.c',
    'qd-site-points.c', 'qd-site-read.c', 'qd-site.c',
    dependencies: deps))
