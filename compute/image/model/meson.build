deps = [job_dep, declare_dependency(include_directories: kernel_includes['image'])]
image_model_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('image-model',
    'qd-data-type.c', 'qd-gaps.c', 'qd-image-metadata.c', 'qd-pixels-convert.c', 'qd-pixels.c',
    'qd-stack.c', 'qd-stretch.c', 'qd-tags.c',
    dependencies: deps))
