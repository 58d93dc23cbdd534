deps = [image_model_dep]
image_codec_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('image-codec',
    'qd-row-decoder.c', 'qd-exif.c', 'qd-file-view.c', 'qd-ifd.c',
    dependencies: deps))
