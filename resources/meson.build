ui_resources = gnome.compile_resources('qd-resources', 'quadrant.gresource.xml',
  c_name: 'qd',
  source_dir: ['.', '../shaders', '../ui', '../ui/lab', '../ui/widgets'],
)
