foreach part : ['codec', 'png', 'jpeg', 'tiff', 'sidecar']
  subdir(part)
endforeach

deps = [image_sidecar_dep]
image_formats_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('image-formats',
    'qd-image-file.c', 'qd-image-formats.c', 'qd-image-writer.c', 'qd-raw.c',
    dependencies: [deps, image_png_dep, image_jpeg_dep, image_tiff_dep]))
