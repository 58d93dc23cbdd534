gtk_dep = declare_dependency(
  dependencies: [adwaita_dep, dependency('epoxy', include_type: 'system')],
  compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8', '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2', '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ],
)

# Each folder adds its .ui files, which resources/ compiles.
templates = ['qd-window.ui']

subdir('widgets')
subdir('pane')
subdir('lab')

# A workload's folder adds its sources here, under its name. They define qd_NAME_pane_get_type ().
pane_sources = {}
pane_includes = {}
pane_libraries = []
foreach name : workloads
  subdir(name)
  pane_libraries += static_library(name + '-pane', pane_sources[name],
    include_directories: pane_includes.get(name, []),
    dependencies: [pane_dep, workload_deps[name]])
endforeach

window_dep = declare_dependency(
  include_directories: '.',
  dependencies: lab_ui_dep,
  link_with: static_library('window',
    'qd-application.c', 'qd-clipboard-actions.c', 'qd-export-actions.c', 'qd-recent-files.c',
    'qd-settings.c', 'qd-window.c',
    dependencies: lab_ui_dep, link_with: pane_libraries),
)
