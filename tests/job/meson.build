fake_driver_dep = declare_dependency(include_directories: '.', sources: 'qd-fake-driver.c')

unit_tests += {
  'job': {'sources': files('test-job.c'), 'dependencies': [proof_dep, fake_driver_dep]},
  'fallback': {'sources': files('test-fallback.c'), 'dependencies': [lab_dep, fake_driver_dep]},
}
