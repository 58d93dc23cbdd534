deps = [image_codec_dep]
image_png_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('image-png',
    'qd-png-chunks.c', 'qd-png-inflate.c', 'qd-png-read.c', 'qd-png-unfilter.c',
    'qd-png-write.c', 'qd-png.c',
    dependencies: [deps, png_dep, libpng_dep, dependency('libisal', include_type: 'system')]))
