flow_sources = files(
  'field/qd-flow-calendar.c', 'field/qd-flow-curvilinear.c', 'field/qd-flow-field.c',
  'field/qd-flow-grid.c', 'field/qd-flow-land-mask.c', 'field/qd-flow-metadata.c',
  'field/qd-flow-probe.c', 'figure/qd-flow-export.c', 'figure/qd-flow-figure.c',
  'figure/qd-flow-viewport.c', 'film/qd-flow-film.c', 'film/qd-flow-frame-folder.c',
  'film/qd-flow-frame-names.c', 'film/qd-flow-video.c', 'lic/qd-flow-gaps.c', 'lic/qd-flow-lic.c',
  'lic/qd-flow-shade.c', 'lic/qd-flow-view.c', 'series/qd-flow-file-cache.c',
  'series/qd-flow-scale.c', 'series/qd-flow-series-list.c', 'series/qd-flow-series-time.c',
  'series/qd-flow-series.c', 'qd-flow.c', 'qd-flow-params.c',
)
if netcdf_dep.found()
  flow_sources += files(
  'read/qd-flow-coordinates.c', 'read/qd-flow-file-read.c', 'read/qd-flow-file.c',
  'read/qd-flow-geometry.c', 'read/qd-flow-grid-file.c', 'read/qd-flow-grid-mapping.c',
  'read/qd-flow-layout.c', 'read/qd-flow-masks.c', 'read/qd-flow-names.c', 'read/qd-flow-pair.c',
  'read/qd-flow-rotation.c', 'read/qd-flow-time-axis.c', 
  'proof/qd-flow-example-file.c',
  )
else
  flow_sources += files('read/qd-flow-file-disabled.c')
endif

flow_deps = [workload_dep, batch_dep, declare_dependency(include_directories: [kernel_includes['flow'],
  include_directories('.', 'field', 'read', 'series', 'lic', 'figure', 'film')])]
workload_deps += {'flow': declare_dependency(
  include_directories: '.',
  dependencies: flow_deps,
  link_with: static_library('flow', flow_sources,
    dependencies: [flow_deps, gis_dep, netcdf_library_dep]),
)}

subdir('proof')
