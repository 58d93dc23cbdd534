workspace_dep = declare_dependency(include_directories: '.', dependencies: model_dep,
  link_with: static_library('workspace',
    'qd-pane-state.c', 'qd-sorted-files.c', 'qd-workspace.c', 'qd-workspace-paths.c',
    dependencies: model_dep, build_by_default: false))
