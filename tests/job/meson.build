fake_driver_dep = declare_dependency(include_directories: '.', sources: 'qd-fake-driver.c')

unit_tests += {
  'job': {'sources': files('test-job.c'), 'dependencies': [job_dep, fake_driver_dep]},
  'fallback': {'sources': files('test-fallback.c'), 'dependencies': [workloads_dep, fake_driver_dep]},
}
