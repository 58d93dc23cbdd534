deps = [image_formats_dep]
image_filter_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('image-filter',
    'qd-clipping.c', 'qd-filter-apply.c', 'qd-filter-kernels.c', 'qd-filter-sample.c',
    'qd-filter-tiles.c', 'qd-filter.c', 'qd-image-noise.c', 'qd-image-result.c',
    dependencies: deps))
