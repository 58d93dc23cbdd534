deps = [image_filter_dep]
image_output_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('image-output',
    'qd-image-export.c', 'qd-image-pipeline.c',
    dependencies: deps))
