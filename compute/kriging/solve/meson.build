deps = [kriging_variogram_dep]
kriging_solve_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('kriging-solve',
    'qd-anisotropy-choice.c', 'qd-cholesky.c', 'qd-cross-validation.c', 'qd-global-system.c', 'qd-kriging-list.c',
    'qd-kriging-predictor.c', 'qd-kriging-run-global.c', 'qd-kriging-run.c',
    'qd-kriging-tables.c', 'qd-kriging-weights.c', 'qd-neighbourhood.c',
    'qd-predictor-choice.c',
    dependencies: [deps, lapack_headers_dep]))

subdir('grid')
