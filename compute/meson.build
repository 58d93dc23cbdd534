subdir('base')
subdir('device')
subdir('job')

# A workload's folder adds its dependency object here, under its name.
workload_deps = {}
foreach folder : workloads
  subdir(folder)
endforeach
