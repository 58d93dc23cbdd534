deps = [kriging_summary_dep, draw_dep]
kriging_figure_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('kriging-figure',
    'qd-contours.c', 'qd-kriging-fade.c', 'qd-kriging-figure.c', 'qd-kriging-map.c',
    'qd-kriging-overlay.c', 'qd-kriging-plots.c', 'qd-slice.c', 'qd-weights-inset.c',
    dependencies: deps))
