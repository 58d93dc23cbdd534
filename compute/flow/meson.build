foreach stage : ['field', 'read', 'series', 'drift', 'measure', 'lic', 'cloud', 'figure', 'film',
  'tracks']
  subdir(stage)
endforeach

deps = [workload_dep, flow_tracks_dep, gis_dep]
workload_deps += {'flow': declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('flow', 'qd-drift.c', 'qd-flow.c', 'qd-flow-params.c',
    dependencies: deps))}

subdir('proof')
