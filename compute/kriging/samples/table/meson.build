deps = [text_dep, gis_dep, openmp_dep]
kriging_table_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('kriging-table',
    'qd-column-contents.c', 'qd-result-cells.c', 'qd-row-selection.c', 'qd-sample-table.c',
    dependencies: deps))
