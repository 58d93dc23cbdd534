foreach part : ['codec', 'png', 'jpeg', 'tiff']
  subdir(part)
endforeach

deps = [image_codec_dep]
image_formats_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('image-formats',
    'qd-image-formats.c', 'qd-image-reader.c', 'qd-image-sidecars.c', 'qd-image-writer.c',
    'qd-raw.c',
    dependencies: [deps, image_png_dep, image_jpeg_dep, image_tiff_dep]))
