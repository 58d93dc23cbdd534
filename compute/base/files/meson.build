deps = [base_dep]
files_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('files',
    'qd-access.c', 'qd-file.c', 'qd-in-use.c', 'qd-input.c', 'qd-mapping.c', 'qd-output.c',
    'qd-path.c', 'qd-sidecars.c',
    dependencies: [deps, openmp_dep]))
