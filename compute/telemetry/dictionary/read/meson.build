deps = [telemetry_xtce_dep]
telemetry_read_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('telemetry-read',
    'qd-dictionary-csv.c', 'qd-dictionary-read.c',
    dependencies: deps))
