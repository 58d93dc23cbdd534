# The file name by which each library is loaded: libnetcdf.so.19 for libnetcdf.so.19.1.0.
library_args = {}
foreach name, library : {'gdal': gdal_dep, 'netcdf': netcdf_dep, 'proj': proj_dep,
    'udunits2': udunits_dep}
  if library.found()
    link = run_command(cc.cmd_array(), '-B' + library.get_variable(pkgconfig: 'libdir'),
      '-print-file-name=lib@0@.so'.format(name), check: true).stdout().strip()
    major = fs.name(run_command('realpath', link, check: true).stdout().strip()).split('.')[2]
    library_args += {name: '-DQD_@0@_FILE="lib@1@.so.@2@"'.format(name.to_upper(), name, major)}
  endif
endforeach

subdir('gis')
subdir('netcdf')
subdir('png')
