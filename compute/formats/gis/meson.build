module_dir = get_option('prefix') / get_option('libdir') / meson.project_name()

if gdal_dep.found()
  shared_module('quadrant-gdal', 'qd-gis-gdal.c',
    dependencies: [text_dep.partial_dependency(compile_args: true, includes: true), gio_dep, gdal_dep, m_dep],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: module_dir,
  )
endif

gis_dep = declare_dependency(
  include_directories: '.',
  dependencies: text_dep,
  link_with: static_library('gis', 'qd-gis.c', 'qd-gis-parts.c',
    c_args: [
      '-DQD_MODULE_DIR="@0@"'.format(module_dir),
      '-DQD_MODULE_FROM_PROGRAM="@0@"'.format('..' / get_option('libdir') / meson.project_name()),
      '-DQD_PROGRAM_DIR="@0@"'.format(get_option('prefix') / get_option('bindir')),
    ],
    dependencies: [text_dep, gmodule_dep]),
)
