foreach stage : ['model', 'samples', 'site', 'variogram', 'solve', 'simulate', 'summary', 'figure', 'diagram',
                 'output', 'report']
  subdir(stage)
endforeach

deps = [workload_dep, kriging_report_dep]
workload_deps += {'kriging': declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('kriging', 'qd-kriging.c', 'qd-kriging-params.c', 'qd-kriging-result.c',
                            dependencies: deps))}

subdir('proof')
