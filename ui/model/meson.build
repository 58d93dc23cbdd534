model_dep = declare_dependency(
  include_directories: '.',
  dependencies: [lab_dep, draw_dep],
  link_with: static_library('model',
    'qd-camera.c', 'qd-hints.c', 'qd-input-files.c', 'qd-measure.c', 'qd-model.c',
    'qd-own-files.c', 'qd-pane-state.c', 'qd-param-value.c', 'qd-pending-question.c',
    'qd-scene.c', 'qd-scene-command.c', 'qd-sorted-files.c', 'qd-tasks.c',
    'qd-workspace.c', 'qd-workspace-paths.c',
    dependencies: [lab_dep, draw_dep], build_by_default: false),
)
