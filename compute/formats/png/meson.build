libpng_dep = dependency('libpng', include_type: 'system')
zlib_dep = dependency('zlib', include_type: 'system')

deps = [files_dep]
png_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('png-format',
    'qd-png-encoder.c',
    dependencies: [deps, libpng_dep, zlib_dep]))
