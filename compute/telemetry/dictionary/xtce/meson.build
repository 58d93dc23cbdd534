deps = [telemetry_dictionary_dep]
telemetry_xtce_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('telemetry-xtce',
    'qd-xtce-alarms.c', 'qd-xtce-calibrators.c', 'qd-xtce-document.c',
    'qd-xtce-nodes.c', 'qd-xtce-types.c', 'qd-xtce.c',
    dependencies: [deps, dependency('libxml-2.0', include_type: 'system')]))
