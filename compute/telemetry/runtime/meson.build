deps = [job_dep, declare_dependency(include_directories: kernel_includes['telemetry'])]
telemetry_runtime_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('telemetry-runtime',
    'qd-memory-guard.c', 'qd-step-work.c',
    dependencies: deps))
