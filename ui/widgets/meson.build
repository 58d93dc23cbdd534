widget_deps = [model_dep, draw_dep, gtk_dep]
widgets_dep = declare_dependency(
  include_directories: '.',
  dependencies: widget_deps,
  link_with: static_library('widgets',
    'qd-canvas.c', 'qd-comparison-view.c', 'qd-control.c', 'qd-dialogs.c', 'qd-magnifier.c',
    'qd-pane.c', 'qd-phase-bar.c', 'qd-question-card.c', 'qd-timing-strip.c',
    dependencies: widget_deps),
)
