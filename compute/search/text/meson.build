deps = [job_dep]
search_text_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('search-text',
    'qd-charset.c', 'qd-document.c', 'qd-excerpt.c',
    dependencies: deps))
