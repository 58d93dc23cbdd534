deps = [kriging_grid_dep]
kriging_summary_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('kriging-summary',
    'qd-point-validation.c', 'qd-site-mean.c', 'qd-surface-means.c',
    dependencies: deps))
