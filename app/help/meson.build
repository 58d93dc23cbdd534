# Both the manual pages and the completion come from --help, so they cannot go stale.
programs = {'quadrant-cli': quadrant_cli, 'quadrant-spark': quadrant_spark}
if adwaita_dep.found()
  programs += {'quadrant': quadrant}
endif

write_man_page = find_program('man_page.py')
completion_dir = get_option('datadir') / 'bash-completion' / 'completions'

foreach name, program : programs
  install_data('completion.sh', rename: name, install_dir: completion_dir)
  if meson.can_run_host_binaries()
    custom_target(
      output: name + '.1',
      command: [write_man_page, program, meson.project_version(), '@OUTPUT@'],
      install: true,
      install_dir: get_option('mandir') / 'man1',
    )
  endif
endforeach
