widget_deps = [model_dep, draw_dep, gtk_dep]
widgets_dep = declare_dependency(
  include_directories: '.',
  dependencies: widget_deps,
  link_with: static_library('widgets',
    'qd-canvas.c', 'qd-comparison-view.c', 'qd-control.c', 'qd-dialogs.c', 'qd-exports.c',
    'qd-folding-bar.c', 'qd-magnifier.c', 'qd-pane.c', 'qd-pane-workspace.c',
    'qd-phase-bar.c', 'qd-question-card.c', 'qd-routing.c', 'qd-timing-strip.c',
    dependencies: widget_deps),
)
