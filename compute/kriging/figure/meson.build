subdir('cells')

deps = [kriging_cells_dep]
kriging_figure_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('kriging-figure',
    'qd-kriging-figure.c', 'qd-kriging-histograms.c', 'qd-kriging-map.c', 'qd-kriging-marks.c',
    'qd-kriging-overlay.c', 'qd-kriging-plots.c', 'qd-variogram-plots.c', 'qd-weights-inset.c',
    dependencies: deps))
