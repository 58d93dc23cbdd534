deps = [files_dep]
netcdf_writer_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('netcdf-writer', 'qd-netcdf-writer.c', dependencies: deps))

netcdf_library_dep = dependency('', required: false)
if netcdf_dep.found()
  deps = [gis_dep, netcdf_dep.partial_dependency(compile_args: true, includes: true)]
  netcdf_library_dep = declare_dependency(include_directories: '.', dependencies: deps,
    link_with: static_library('netcdf-format',
      'qd-netcdf-classic.c', 'qd-netcdf-file.c', 'qd-netcdf-library.c', 'qd-netcdf-mapping.c',
      'qd-netcdf-variable.c', 'qd-proj.c', 'qd-udunits.c',
      c_args: [library_args['netcdf'], library_args['proj'], library_args['udunits2']],
      dependencies: [deps, openmp_dep, proj_dep.partial_dependency(compile_args: true),
        udunits_dep.partial_dependency(compile_args: true)]))
endif
