unit_tests += {
  'plan': {'sources': files('test-plan.c'), 'dependencies': sched_dep},
  'batch-chart': {'sources': files('test-batch-chart.c'), 'dependencies': batch_dep},
  'batch': {'sources': files('test-batch.c'), 'dependencies': [batch_dep, fake_driver_dep]},
}
