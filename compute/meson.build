foreach folder : ['base', 'device', 'job', 'workload', 'formats', 'draw', 'proof', 'sched']
  subdir(folder)
endforeach

# A workload's folder adds its dependency object here, under its name, and defines NAME_proof_dep.
workload_deps = {}
all_workloads = []
all_proofs = [sched_proof_dep]
foreach folder : workloads
  subdir(folder)
  all_workloads += workload_deps[folder]
  all_proofs += get_variable(folder + '_proof_dep')
endforeach

workloads_dep = declare_dependency(include_directories: '.', dependencies: [workload_dep, draw_dep],
  link_with: static_library('workloads', 'qd-workloads.c', dependencies: all_workloads))

subdir('proof/lab')
subdir('proof/charts')

# All that the programs share: the workloads by name, their proofs, and the Speed Lab's charts.
lab_dep = declare_dependency(dependencies: [workloads_dep, batch_dep, charts_dep])
