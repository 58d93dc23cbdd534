deps = [kriging_model_dep, gis_dep]
kriging_samples_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('kriging-samples',
    'qd-bounding-box.c', 'qd-convex-hull.c', 'qd-sample-index.c', 'qd-samples-measure.c',
    'qd-samples.c', 'qd-transform.c',
    dependencies: deps))

subdir('table')
subdir('read')
