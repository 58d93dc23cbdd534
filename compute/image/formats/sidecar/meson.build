deps = [image_codec_dep]
image_sidecar_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('image-sidecar',
    'qd-geotiff.c', 'qd-sidecars.c',
    dependencies: deps))
