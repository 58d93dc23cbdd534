deps = [telemetry_rules_dep]
telemetry_pass_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('telemetry-pass',
    'qd-current-packets.c', 'qd-event-log.c', 'qd-event.c', 'qd-pass-run.c', 'qd-pass-time-axis.c',
    'qd-pass-warnings.c', 'qd-pass.c', 'qd-series-table.c',
    dependencies: deps))
