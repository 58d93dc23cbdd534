schema = files(app_id + '.gschema.xml')
resource_list = configure_file(input: 'quadrant.gresource.xml.in', output: '@BASENAME@',
  configuration: {'TEMPLATES': '</file><file>'.join(templates)})
resource_dirs = ['.', '../shaders', '../ui', '../ui/kriging/site', '../ui/kriging/variogram']
foreach name : ['lab', 'pane'] + workloads
  resource_dirs += '../ui' / name
endforeach

# The resources register themselves, so nothing else would make the linker keep them.
ui_dep = declare_dependency(dependencies: window_dep,
  link_whole: static_library('resources',
    gnome.compile_resources('qd-resources', resource_list, source_dir: resource_dirs,
      dependencies: gnome.compile_schemas(depend_files: schema)),
    dependencies: gio_dep))

data_dir = get_option('datadir')
install_data(app_id + '.desktop', install_dir: data_dir / 'applications')
install_data(app_id + '.metainfo.xml', install_dir: data_dir / 'metainfo')
install_data('icons' / app_id + '.svg', install_dir: data_dir / 'icons/hicolor/scalable/apps')
install_data(schema, install_dir: data_dir / 'glib-2.0/schemas')
gnome.post_install(glib_compile_schemas: true)
