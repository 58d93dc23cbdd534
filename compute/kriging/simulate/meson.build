deps = [kriging_grid_dep]
kriging_simulate_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('kriging-simulate',
    'qd-realisations.c', 'qd-simulation-passes.c', 'qd-simulator.c', 'qd-spectrum.c',
    'qd-target-weights.c',
    dependencies: deps))
