pane_sources += {'flow': files('qd-flow-film-panel.c', 'qd-flow-map.c', 'qd-flow-map-gl.c',
  'qd-flow-model.c', 'qd-flow-pane.c', 'qd-flow-plot.c')}
templates += ['qd-flow-film-panel.ui', 'qd-flow-pane.ui']
