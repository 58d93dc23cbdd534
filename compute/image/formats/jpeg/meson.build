deps = [image_codec_dep, dependency('libjpeg', include_type: 'system')]
image_jpeg_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('image-jpeg',
    'qd-jpeg-errors.c', 'qd-jpeg-write.c', 'qd-jpeg.c',
    dependencies: [deps, zlib_dep]))
