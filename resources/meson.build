ui_resources = gnome.compile_resources('qd-resources', 'quadrant.gresource.xml',
  c_name: 'qd',
  source_dir: ['.', '../shaders', '../ui', '../ui/lab', '../ui/widgets'],
)

data_dir = get_option('datadir')
install_data(app_id + '.desktop', install_dir: data_dir / 'applications')
install_data(app_id + '.metainfo.xml', install_dir: data_dir / 'metainfo')
install_data('icons' / app_id + '.svg', install_dir: data_dir / 'icons/hicolor/scalable/apps')
