deps = [kriging_site_dep, kriging_solve_dep]
kriging_grid_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('kriging-grid',
    'qd-kriging-advice.c', 'qd-kriging-device-single.c', 'qd-kriging-device.c',
    'qd-kriging-grid.c', 'qd-kriging-layout.c', 'qd-kriging-precision.c',
    'qd-kriging-predict-blocks.c', 'qd-kriging-predict.c', 'qd-kriging-surface.c',
    'qd-kriging-targets.c', 'qd-kriging-units.c',
    dependencies: deps))
