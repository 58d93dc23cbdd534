deps = [kriging_diagram_dep, kriging_simulate_dep]
kriging_output_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('kriging-output',
    'qd-contour-file.c', 'qd-kriging-pages.c',
    'qd-kriging-netcdf.c', 'qd-kriging-notes.c', 'qd-kriging-raster.c',
    'qd-kriging-csv.c', 'qd-kriging-esri.c', 'qd-kriging-geotiff.c', 'qd-kriging-vtk.c',
    'qd-kriging-write.c', 'qd-realisation-table.c', 'qd-text-table.c',
    dependencies: [deps, netcdf_writer_dep]))
