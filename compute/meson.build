subdir('base')
subdir('device')
subdir('job')
subdir('draw')
subdir('gis')
subdir('netcdf')
subdir('sched')
subdir('batch')

# A workload's folder adds its dependency object here, under its name.
workload_deps = {}
all_workloads = []
foreach folder : workloads
  subdir(folder)
  all_workloads += workload_deps[folder]
endforeach

workloads_dep = declare_dependency(
  include_directories: '.',
  dependencies: [job_dep, draw_dep, batch_dep],
  link_with: static_library('workloads', 'qd-workloads.c',
    dependencies: [job_dep, batch_dep, all_workloads]),
)

subdir('lab')
