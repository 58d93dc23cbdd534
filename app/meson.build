subdir('cli')
quadrant_cli = executable('quadrant-cli', cli_sources,
  dependencies: [lab_dep, all_workloads],
  install: true,
)

quadrant_spark = fs.copyfile('spark/quadrant_spark.py', 'quadrant-spark',
  install: true, install_dir: get_option('bindir'))

if adwaita_dep.found()
  quadrant = executable('quadrant', 'main.c', dependencies: ui_dep, install: true)
endif

subdir('help')
