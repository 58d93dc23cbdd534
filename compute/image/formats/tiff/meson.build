deps = [image_jpeg_dep]
image_tiff_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('image-tiff',
    'qd-imagej.c', 'qd-ome.c', 'qd-tiff-file.c', 'qd-tiff-inflate.c', 'qd-tiff-metadata.c',
    'qd-tiff-read.c', 'qd-tiff-write.c', 'qd-tiff.c',
    dependencies: [deps, dependency('libtiff-4', version: '>= 4.5', include_type: 'system'),
      dependency('libdeflate', include_type: 'system'),
      dependency('libxml-2.0', include_type: 'system')]))
