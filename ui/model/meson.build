model_dep = declare_dependency(
  include_directories: '.',
  dependencies: lab_dep,
  link_with: static_library('model',
    'qd-background.c', 'qd-camera.c', 'qd-comparison.c', 'qd-model.c', 'qd-model-baseline.c',
    'qd-model-question.c', 'qd-own-files.c', 'qd-scene.c', 'qd-scene-command.c',
    'qd-scene-files.c', 'qd-workspace.c', 'qd-workspace-paths.c',
    dependencies: lab_dep),
)
