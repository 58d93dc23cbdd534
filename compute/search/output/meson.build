deps = [search_scan_dep]
search_output_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('search-output',
    'qd-search-csv.c',
    dependencies: deps))
