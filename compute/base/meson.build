deps = [config_dep, gio_dep, m_dep]
base_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('base',
    'qd-alloc.c', 'qd-bands.c', 'qd-base.c', 'qd-chunks.c', 'qd-digits.c', 'qd-library.c',
    'qd-memory-cap.c', 'qd-params.c', 'qd-question.c', 'qd-sort.c', 'qd-text.c',
    dependencies: [deps, gmodule_dep, openmp_dep]))

subdir('files')
subdir('text')
