pane_sources += {'kriging': files(
  'qd-kriging-analysis.c', 'qd-kriging-curve.c', 'qd-kriging-hints.c', 'qd-kriging-input.c',
  'qd-kriging-layers.c', 'qd-kriging-map-gl.c', 'qd-kriging-model.c', 'qd-kriging-pane.c',
  'qd-kriging-source.c', 'qd-kriging-stages.c', 'qd-kriging-view-grid.c',
  'qd-kriging-export.c', 'qd-kriging-links.c', 'qd-kriging-simulation.c', 'qd-realisation-film.c',
  'qd-sample-listing.c', 'qd-sample-panel.c', 'qd-series.c', 'qd-series-row.c', 'qd-site-group.c',

  'qd-kriging-cut.c', 'qd-mesh-gl.c', 'qd-relief.c', 'qd-section-tool.c',

  'variogram/qd-structure-row.c', 'variogram/qd-variogram-editor.c',
  'variogram/qd-variogram-group.c',
)}
templates += ['qd-sample-panel.ui', 'qd-site-group.ui']
templates += 'qd-kriging-pane.ui'
templates += 'qd-variogram-group.ui'
pane_includes += {'kriging': include_directories('.', 'variogram')}
