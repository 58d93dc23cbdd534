pane_sources += {'image': files('qd-filter-row.c', 'qd-image-layer.c', 'qd-image-model.c',
  'qd-image-pane.c', 'qd-image-stages.c', 'qd-image-viewer.c')}
templates += ['qd-filter-row.ui', 'qd-image-pane.ui']
