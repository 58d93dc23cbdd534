base_deps = [config_dep, gio_dep, m_dep]
base_dep = declare_dependency(
  include_directories: '.',
  dependencies: base_deps,
  link_with: static_library('base',
    'qd-access.c', 'qd-angle.c', 'qd-base.c', 'qd-encoding.c', 'qd-file.c', 'qd-gslib.c',
    'qd-input.c', 'qd-memory-cap.c', 'qd-mapping.c', 'qd-number.c',
    'qd-in-use.c', 'qd-output.c', 'qd-params.c', 'qd-path.c',
    'qd-question.c', 'qd-sort.c', 'qd-table.c', 'qd-text.c', 'qd-text-double.c',
    dependencies: [base_deps, openmp_dep]),
)
