templates += 'qd-lab.ui'

lab_ui_dep = declare_dependency(include_directories: '.', dependencies: pane_dep,
  link_with: static_library('lab-page', 'qd-lab.c', 'qd-lab-model.c', dependencies: pane_dep))
