deps = [kriging_summary_dep, map_dep]
kriging_cells_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('kriging-cells',
    'qd-colour-scale.c', 'qd-contour-levels.c', 'qd-contours.c', 'qd-drill-holes.c',
    'qd-kriging-fade.c',
    'qd-map-places.c', 'qd-shown-cells.c', 'qd-slice.c',
    dependencies: deps))
