deps = [search_text_dep]
search_scan_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('search-scan',
    'qd-search-csv.c', 'qd-search-scan.c',
    dependencies: [deps, search_kernels_dep]))
