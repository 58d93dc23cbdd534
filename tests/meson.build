# Unit tests in C. A folder adds `name: {'sources': …, 'dependencies': …}` for each of its own.
# The tests that drive the built programs are in Python; `./dev test` runs both kinds.
unit_tests = {}
foreach folder : workloads
  if fs.exists(folder / 'meson.build')
    subdir(folder)
  endif
endforeach

foreach name, unit : unit_tests
  test(name,
    executable('test-' + name, unit['sources'], dependencies: unit['dependencies']),
    protocol: 'tap',
    timeout: 300,
    env: {'POCL_CACHE_DIR': meson.project_build_root() / 'test-cache' / 'pocl'},
  )
endforeach
