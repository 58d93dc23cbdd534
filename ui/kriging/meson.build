pane_sources += {'kriging': files(
  'qd-kriging-layers.c', 'qd-kriging-map-gl.c', 'qd-kriging-model.c', 'qd-kriging-pane.c',
  'qd-kriging-stages.c', 'qd-relief.c', 'qd-relief-gl.c', 'qd-variogram-editor.c',
)}
templates += 'qd-kriging-pane.ui'
