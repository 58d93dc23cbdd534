pane_sources += {'kriging': files(
  'qd-kriging-pane.c', 'qd-kriging-settings.c', 'qd-relief.c', 'qd-relief-gl.c',
  'qd-variogram-editor.c',
)}
