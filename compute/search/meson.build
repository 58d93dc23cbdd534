search_deps = [workload_dep, declare_dependency(include_directories: 'text'), declare_dependency(include_directories: kernel_includes['search'])]
search_library = static_library('search',
  'text/qd-charset.c', 'text/qd-document.c', 'text/qd-excerpt.c', 'qd-search.c', 'scan/qd-search-scan.c',
  dependencies: search_deps,
)
workload_deps += {
  'search': declare_dependency(include_directories: '.', dependencies: search_deps,
    link_with: search_library),
}

subdir('proof')
