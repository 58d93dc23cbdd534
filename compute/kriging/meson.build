kriging_sources = files(
  'qd-cholesky.c', 'qd-contours.c', 'qd-kriging-cells.c',
  'qd-kriging-device.c', 'qd-kriging-fade.c',
  'qd-kriging-device-global.c', 'qd-kriging-device-local.c', 'qd-kriging-frame.c',
  'qd-kriging-precision.c', 'qd-kriging-validity.c',
  'qd-kriging-figure.c', 'qd-kriging-global.c', 'qd-kriging-grid.c', 'qd-kriging-inset.c',
  'qd-kriging-judge.c', 'qd-kriging-map.c', 'qd-kriging-netcdf.c', 'qd-kriging-pages.c',
  'qd-kriging-advice.c', 'qd-kriging-notes.c', 'qd-sample-codes.c', 'qd-sample-dates.c',
  'qd-kriging-params.c', 'qd-kriging-problem.c', 'qd-kriging-units.c', 'qd-kriging-write.c',
  'qd-kriging.c', 'qd-matern.c', 'qd-sample-columns.c', 'qd-sample-hull.c', 'qd-sample-index.c',
  'qd-sample-layout.c', 'qd-sample-names.c', 'qd-sample-places.c', 'qd-sample-repeats.c',
  'qd-sample-rows.c', 'qd-sample-select.c', 'qd-sample-strays.c', 'qd-sample-surroundings.c',
  'qd-sample-system.c', 'qd-sample-values.c', 'qd-samples-read.c', 'qd-samples.c',
  'qd-validation-plot.c', 'qd-variogram-fit.c', 'qd-variogram-plot.c', 'qd-variogram.c',
)

kriging_deps = [workload_dep, draw_dep, gis_dep,
  declare_dependency(include_directories: kernel_includes['kriging'])]
workload_deps += {'kriging': declare_dependency(
  include_directories: '.',
  dependencies: kriging_deps,
  link_with: static_library('kriging', kriging_sources,
    dependencies: [kriging_deps, gmodule_dep, netcdf_library_dep]),
)}

subdir('proof')
