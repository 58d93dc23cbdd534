deps = [telemetry_runtime_dep]
telemetry_source_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('telemetry-source',
    'qd-byte-source.c',
    dependencies: deps))
