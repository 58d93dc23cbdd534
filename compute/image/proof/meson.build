deps = [workload_deps['image'], proof_dep]
image_proof_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('image-proof',
    'qd-image-bench.c', 'qd-image-check.c', 'qd-image-example.c',
    dependencies: deps))
