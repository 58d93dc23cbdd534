deps = [lab_dep, draw_dep]
model_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('model',
    'qd-camera.c', 'qd-failure.c', 'qd-hints.c', 'qd-input-files.c', 'qd-measure.c', 'qd-model.c',
    'qd-own-files.c', 'qd-pace.c', 'qd-param-value.c', 'qd-pipeline.c', 'qd-scene.c',
    'qd-scene-command.c', 'qd-tasks.c',
    dependencies: deps, build_by_default: false))
