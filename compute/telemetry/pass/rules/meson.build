deps = [telemetry_reduce_dep]
telemetry_rules_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('telemetry-rules',
    'qd-capture-profile.c', 'qd-rules-infer.c', 'qd-stray-times.c',
    dependencies: deps))
