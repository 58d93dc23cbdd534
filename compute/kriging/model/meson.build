deps = [job_dep, declare_dependency(include_directories: kernel_includes['kriging'])]
kriging_model_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('kriging-model',
    'qd-kriging-programs.c', 'qd-matern.c', 'qd-structure.c', 'qd-variogram-model.c',
    dependencies: deps))
