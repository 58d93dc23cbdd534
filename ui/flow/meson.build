# model/ keeps the settings and runs the stages, and does not see GTK. The rest are the widgets.
pane_sources += {'flow': files(
  'qd-flow-camera.c', 'qd-flow-date-entry.c', 'qd-flow-film-panel.c', 'qd-flow-map.c',
  'qd-flow-map-gl.c', 'qd-flow-pane.c', 'qd-flow-plot.c', 'qd-flow-time-bar.c', 'qd-flow-tools.c',

  'model/qd-flow-drift.c', 'model/qd-flow-gauge.c', 'model/qd-flow-hints.c',
  'model/qd-flow-model.c', 'model/qd-flow-output.c', 'model/qd-flow-playback.c',
  'model/qd-flow-stages.c',
)}
pane_includes += {'flow': include_directories('.', 'model')}
templates += ['qd-flow-film-panel.ui', 'qd-flow-pane.ui', 'qd-flow-time-bar.ui']
