deps = [job_dep]
workload_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('workload',
    'qd-command-line.c', 'qd-init.c', 'qd-workload.c',
    dependencies: deps))
