deps = [image_filter_dep, draw_dep]
image_figure_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('image-figure',
    'qd-color-profile.c', 'qd-image-render.c', 'qd-image-statistics.c', 'qd-image-texels.c',
    dependencies: [deps, dependency('lcms2', include_type: 'system')]))
