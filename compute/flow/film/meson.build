deps = [flow_figure_dep, batch_dep]
flow_film_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('flow-film',
    'qd-flow-film.c', 'qd-flow-frame-folder.c', 'qd-flow-pace.c', 'qd-flow-video.c',
    dependencies: deps))
