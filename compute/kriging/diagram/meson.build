deps = [kriging_figure_dep]
kriging_diagram_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('kriging-diagram',
    'qd-diagram-view.c', 'qd-diagram.c', 'qd-grade-shell.c', 'qd-mesh-render.c', 'qd-mesh.c',
    dependencies: deps))
