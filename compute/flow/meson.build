flow_sources = files(
  'qd-flow.c', 'qd-flow-calendar.c', 'qd-flow-contents.c',
  'qd-flow-export.c', 'qd-flow-field.c', 'qd-flow-figure.c', 'qd-flow-film.c',
  'qd-flow-grid.c', 'qd-flow-lic.c', 'qd-flow-mesh.c', 'qd-flow-params.c', 'qd-flow-probe.c',
  'qd-flow-series.c', 'qd-flow-series-list.c', 'qd-flow-shade.c', 'qd-flow-stage.c',
  'qd-flow-coverage.c', 'qd-flow-gaps.c', 'qd-flow-series-sample.c', 'qd-flow-series-time.c',
  'qd-flow-series-changes.c', 'qd-flow-video.c', 'qd-flow-view.c',
)
flow_sources += files('qd-flow-batch.c', 'qd-flow-batch-folder.c')
if netcdf_dep.found()
  flow_sources += files(
    'qd-flow-file.c', 'qd-flow-file-read.c', 'qd-flow-file-write.c', 'qd-flow-geometry.c',
    'qd-flow-layout.c', 'qd-flow-names.c', 'qd-flow-projection.c',
    'qd-flow-file-grid.c', 'qd-flow-file-times.c', 'qd-flow-filters.c', 'qd-flow-pair.c',
    'qd-flow-places.c', 'qd-flow-turns.c',
  )
else
  flow_sources += files('qd-flow-file-disabled.c')
endif

flow_deps = [workload_dep, batch_dep, declare_dependency(include_directories: kernel_includes['flow'])]
workload_deps += {'flow': declare_dependency(
  include_directories: '.',
  dependencies: flow_deps,
  link_with: static_library('flow', flow_sources,
    dependencies: [flow_deps, gis_dep, netcdf_library_dep]),
)}

subdir('proof')
