deps = [files_dep, json_dep]
text_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('text',
    'qd-angle.c', 'qd-column-names.c', 'qd-coordinate-cells.c', 'qd-date-cells.c', 'qd-encoding.c',
    'qd-gslib.c', 'qd-json-read.c', 'qd-json.c', 'qd-number.c', 'qd-table-cells.c', 'qd-table.c',
    dependencies: [deps, openmp_dep]))
