kriging_deps = [job_dep, draw_dep,
  declare_dependency(include_directories: kernel_includes['kriging'])]
workload_deps += {'kriging': declare_dependency(
  include_directories: '.',
  dependencies: kriging_deps,
  link_with: static_library('kriging',
    'qd-kriging.c', 'qd-kriging-check.c', 'qd-kriging-example.c', 'qd-kriging-figure.c',
    'qd-kriging-grid.c',
    'qd-kriging-params.c', 'qd-kriging-write.c', 'qd-sample-columns.c', 'qd-sample-index.c',
    'qd-sample-layout.c', 'qd-samples.c', 'qd-variogram.c', 'qd-variogram-fit.c',
    'qd-variogram-plot.c',
    dependencies: kriging_deps),
)}
