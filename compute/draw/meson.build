deps = [files_dep, job_dep, cairo_dep]
draw_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('draw',
    'qd-axes.c', 'qd-colormap.c', 'qd-figure.c', 'qd-fonts.c', 'qd-histogram.c', 'qd-html.c',
    'qd-paint.c', 'qd-paint-bands.c', 'qd-plot.c', 'qd-raster.c', 'qd-specks.c',
    'qd-ticks.c', 'qd-view.c',
    dependencies: [deps, png_dep]))

subdir('map')
