gis_dep = declare_dependency(include_directories: '.', dependencies: text_dep,
  link_with: static_library('gis', 'qd-esri-grid.c', 'qd-gis.c', 'qd-store.c',
    gdal_dep.found()
      ? ['qd-gdal-output.c', 'qd-gdal.c', 'qd-gis-crs.c', 'qd-gis-grid.c', 'qd-gis-parts.c',
         'qd-gis-read.c', 'qd-gis-write.c', 'qd-grib.c', 'qd-zarr.c']
      : 'qd-gis-disabled.c',
    c_args: library_args.get('gdal', []),
    dependencies: [text_dep, gdal_dep.partial_dependency(compile_args: true, includes: true)]))
