deps = [model_dep, gtk_dep]
widgets_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('widgets',
    'qd-canvas.c', 'qd-control.c', 'qd-dialogs.c', 'qd-exports.c', 'qd-gl-layer.c', 'qd-group.c',
    'qd-magnifier.c', 'qd-model-view.c', 'qd-row.c', 'qd-shader.c', 'qd-snapshot.c',
    dependencies: deps))
