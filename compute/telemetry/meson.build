foreach part : ['runtime', 'source', 'link', 'link/detect', 'dictionary', 'dictionary/xtce',
    'dictionary/read', 'decode/layout', 'decode', 'reduce', 'pass/rules', 'pass',
    'plot', 'output']
  subdir(part)
endforeach

deps = [telemetry_output_dep, workload_dep]
workload_deps += {'telemetry': declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('telemetry', 'qd-telemetry.c', dependencies: deps))}

subdir('proof')
