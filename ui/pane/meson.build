templates += ['qd-pane.ui', 'qd-question-card.ui', 'qd-timing-strip.ui']

deps = [widgets_dep, workspace_dep]
pane_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('pane',
    'qd-compare-popover.c', 'qd-pane.c', 'qd-phase-bar.c', 'qd-question-card.c', 'qd-timing-strip.c',
    dependencies: deps))
