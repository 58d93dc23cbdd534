# The tests in C. Those that drive the built programs are in Python; `./dev test` runs both kinds.
test_env = {
  'POCL_CACHE_DIR': meson.project_build_root() / 'test-cache' / 'pocl',
  'XDG_CACHE_HOME': meson.project_build_root() / 'test-cache',
}

# Shaders also run with the kind of OpenGL that GTK would not choose, and the window with none.
gtk_version = dependency('gtk4', required: false).version()
other_gl = 'GDK_DEBUG=gl-gles'
no_gl = 'GDK_DEBUG=gl-disable'
if gtk_version.version_compare('>= 4.16')
  other_gl = 'GDK_DISABLE=gles-api'
  no_gl = 'GDK_DISABLE=gl'
elif gtk_version.version_compare('>= 4.14')
  other_gl = 'GDK_DEBUG=gl-disable-gles'
endif

# A folder adds `name: {'sources': …, 'dependencies': …}` for each of its own. A window test can
# have 'variants', more runs as `suffix: [environment, arguments]`.
unit_tests = {}
window_tests = {}
test_areas = {} # each test's folder, which is its suite
foreach folder : ['device', 'job', 'draw', 'sched', 'reading', 'writing', 'display'] + workloads
  if fs.exists(folder / 'meson.build')
    subdir(folder)
  endif
  foreach name : unit_tests.keys() + window_tests.keys()
    test_areas += {name: test_areas.get(name, folder)}
  endforeach
endforeach

foreach name, unit : unit_tests
  test(name,
    executable('test-' + name, unit['sources'], dependencies: unit['dependencies'],
      build_by_default: false),
    suite: test_areas[name],
    protocol: 'tap',
    timeout: 300,
    env: test_env,
  )
endforeach

subdir('fuzz')

if (get_option('b_sanitize') == 'none' and cc.get_id() == 'gcc'
    and cc.has_link_argument('-fsanitize=thread'))
  subdir('races')
endif

if adwaita_dep.found()
  subdir('gui')
endif
