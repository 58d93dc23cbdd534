foreach part : ['model', 'formats', 'filter', 'figure', 'output']
  subdir(part)
endforeach

deps = [workload_dep, image_figure_dep, image_output_dep]
workload_deps += {'image': declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('image', 'qd-image.c', dependencies: deps))}

subdir('proof')
