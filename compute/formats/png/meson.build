libpng_dep = dependency('libpng', include_type: 'system')
zlib_dep = dependency('zlib', include_type: 'system')

deps = [files_dep]
png_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('png-format',
    'qd-png-deflate.c', 'qd-png-encoder.c', 'qd-png-filter.c',
    dependencies: [deps, libpng_dep, zlib_dep, openmp_dep,
      dependency('libdeflate', include_type: 'system'),
      dependency('libisal', include_type: 'system')]))
