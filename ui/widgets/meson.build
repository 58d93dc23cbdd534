templates += ['qd-pane.ui', 'qd-question-card.ui', 'qd-timing-strip.ui']

widget_deps = [model_dep, draw_dep, gtk_dep]
widgets_dep = declare_dependency(
  include_directories: '.',
  dependencies: widget_deps,
  link_with: static_library('widgets',
    'qd-canvas.c', 'qd-compare-popover.c', 'qd-control.c', 'qd-dialogs.c', 'qd-exports.c',
    'qd-folding-bar.c', 'qd-group.c', 'qd-magnifier.c', 'qd-model-view.c',
    'qd-pane.c', 'qd-phase-bar.c', 'qd-question-card.c', 'qd-routing.c', 'qd-row.c',
    'qd-timing-strip.c',
    dependencies: widget_deps),
)
