netcdf_library_dep = dependency('', required: false)
if netcdf_dep.found()
  # The name that the loader knows it by: libnetcdf.so.19 for libnetcdf.so.19.1.0.
  linked = netcdf_dep.get_variable(pkgconfig: 'libdir') / 'libnetcdf.so'
  parts = fs.name(run_command('realpath', linked, check: true).stdout().strip()).split('.')
  netcdf_headers_dep = netcdf_dep.partial_dependency(compile_args: true, includes: true)
  netcdf_library_dep = declare_dependency(
    include_directories: '.',
    dependencies: netcdf_headers_dep,
    link_with: static_library('netcdf-library', 'qd-netcdf-library.c',
      c_args: '-DQD_NETCDF_LIBRARY="libnetcdf.so.@0@"'.format(parts[2]),
      dependencies: [base_dep, gmodule_dep, netcdf_headers_dep]),
  )
endif
