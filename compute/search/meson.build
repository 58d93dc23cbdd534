search_kernels_dep = declare_dependency(include_directories: kernel_includes['search'])
subdir('text')
subdir('scan')

deps = [workload_dep, search_scan_dep]
workload_deps += {'search': declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('search', 'qd-search.c', dependencies: deps))}

subdir('proof')
