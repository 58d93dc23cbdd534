# The surface is also drawn with the kind of OpenGL that GTK would not choose, and with none.
gtk_version = dependency('gtk4', required: false).version()
other_gl = 'GDK_DEBUG=gl-gles'
no_gl = 'GDK_DEBUG=gl-disable'
if gtk_version.version_compare('>= 4.16')
  other_gl = 'GDK_DISABLE=gles-api'
  no_gl = 'GDK_DISABLE=gl'
elif gtk_version.version_compare('>= 4.14')
  other_gl = 'GDK_DEBUG=gl-disable-gles'
endif

window_tests += {'kriging-pane': {
  'sources': files('test-pane.c'),
  'dependencies': [workload_deps['kriging'],
    declare_dependency(include_directories: '../../ui/kriging')],
  'variants': {
    '-other-gl': [other_gl, ['-p', '/pane/relief']],
    '-no-gl': [no_gl, ['-p', '/pane/relief']],
  },
}}

unit_tests += {'kriging-soft': {
  'sources': files('test-soft.c'),
  'dependencies': [workload_deps['kriging'],
    declare_dependency(include_directories: kriging_device_includes)],
}}

unit_tests += {'kriging-overlay': {
  'sources': files('test-overlay.c'),
  'dependencies': workload_deps['kriging'],
}}
