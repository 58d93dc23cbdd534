deps = [kriging_samples_dep]
kriging_variogram_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('kriging-variogram',
    'qd-least-squares.c', 'qd-variogram-axes.c', 'qd-variogram-fit.c',
    'qd-variogram-map.c', 'qd-variogram-pairs.c', 'qd-variogram-result.c', 'qd-variogram-samples.c',
    dependencies: deps))
