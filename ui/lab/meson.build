templates += 'qd-lab.ui'

lab_ui_deps = [widgets_dep, lab_dep]
lab_ui_dep = declare_dependency(
  include_directories: '.',
  dependencies: lab_ui_deps,
  link_with: static_library('lab-page', 'qd-lab.c', 'qd-lab-model.c', dependencies: lab_ui_deps),
)
