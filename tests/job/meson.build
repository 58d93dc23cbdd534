unit_tests += {
  'job': {'sources': files('test-job.c', 'qd-fake-driver.c'), 'dependencies': job_dep},
  'fallback': {
    'sources': files('test-fallback.c', 'qd-fake-driver.c'),
    'dependencies': workloads_dep,
  },
}
