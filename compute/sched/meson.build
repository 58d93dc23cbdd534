dispatcher_source = files('qd-dispatcher.c')
sched_deps = [text_dep]
sched_dep = declare_dependency(
  include_directories: '.',
  dependencies: sched_deps,
  link_with: static_library('sched', dispatcher_source,
    'qd-cost-table.c', 'qd-costs.c', 'qd-costs-read.c', 'qd-plan.c', 'qd-plan-lst.c',
    'qd-plan-search.c', 'qd-relaxation.c',
    dependencies: [sched_deps, cc.find_library('glpk', has_headers: 'glpk.h')]),
)

subdir('batch')
subdir('proof')
