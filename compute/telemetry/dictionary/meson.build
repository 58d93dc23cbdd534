deps = [telemetry_link_dep, draw_dep]
telemetry_dictionary_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('telemetry-dictionary',
    'qd-crc.c', 'qd-dictionary-builder.c', 'qd-dictionary.c', 'qd-formula.c',
    dependencies: deps))
