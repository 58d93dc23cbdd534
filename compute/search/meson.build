search_deps = [workload_dep, declare_dependency(include_directories: kernel_includes['search'])]
search_library = static_library('search',
  'qd-charset.c', 'qd-document.c', 'qd-excerpt.c', 'qd-search.c',   'qd-search-scan.c',
  dependencies: search_deps,
)
workload_deps += {
  'search': declare_dependency(include_directories: '.', dependencies: search_deps,
    link_with: search_library),
}

subdir('proof')
