deps = [telemetry_dictionary_dep]
telemetry_layout_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('telemetry-layout',
    'qd-last-values.c', 'qd-layout-cache.c', 'qd-layout-columns.c', 'qd-layout-containers.c',
    'qd-layout-time.c', 'qd-layout-walk.c', 'qd-layout.c', 'qd-packet.c',
    dependencies: deps))
