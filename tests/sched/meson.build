unit_tests += {
  'plan': {'sources': files('test-plan.c'), 'dependencies': sched_dep},
  'batch': {
    'sources': files('test-batch.c', '../job/qd-fake-driver.c'),
    'dependencies': [batch_dep, declare_dependency(include_directories: '../job')],
  },
}
