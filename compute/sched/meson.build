dispatcher_source = files('qd-dispatcher.c')
sched_deps = [text_dep]
sched_dep = declare_dependency(
  include_directories: '.',
  dependencies: sched_deps,
  link_with: static_library('sched', dispatcher_source,
    'qd-costs-read.c', 'qd-costs.c', 'qd-local-search.c', 'qd-lst.c', 'qd-plan.c', 'qd-policies.c',
    'qd-relaxation.c', 'qd-task-groups.c',
    dependencies: [sched_deps, cc.find_library('glpk', has_headers: 'glpk.h')]),
)

subdir('batch')
subdir('proof')
