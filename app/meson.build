subdir('cli')
quadrant_cli = executable('quadrant-cli', cli_sources,
  dependencies: [workloads_dep, all_workloads, json_dep],
  install: true,
)
