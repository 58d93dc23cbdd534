subdir('cli')
quadrant_cli = executable('quadrant-cli', cli_sources,
  dependencies: [workloads_dep, all_workloads, json_dep],
  install: true,
)

if adwaita_dep.found()
  quadrant = executable('quadrant', 'main.c', dependencies: ui_dep, install: true)
endif
