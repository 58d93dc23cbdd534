cli_sources = files(
  'main.c', 'qd-cli.c', 'qd-cli-console.c', 'qd-cli-options.c',
  'qd-cli-bench.c', 'qd-cli-devices.c', 'qd-cli-example.c', 'qd-cli-schedule.c',
  'qd-cli-selftest.c',
)
foreach name : workloads
  cli_sources += files('qd-cli-@0@.c'.format(name))
endforeach
if 'flow' in workloads
  cli_sources += files('qd-cli-drift.c', 'qd-cli-flow-measure.c')
endif
if 'kriging' in workloads
  cli_sources += files('qd-cli-kriging-report.c')
endif
