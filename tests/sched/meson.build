unit_tests += {
  'plan': {'sources': files('test-plan.c'), 'dependencies': sched_dep},
}
