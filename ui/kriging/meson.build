# stages/ runs on worker threads, and model/ keeps the settings; neither sees GTK. The rest are the
# widgets: the maps here, and the groups of the sidebar in site/ and variogram/.
pane_sources += {'kriging': files(
  'qd-kriging-layers.c', 'qd-kriging-map-gl.c', 'qd-kriging-pane.c', 'qd-mesh-gl.c',
  'qd-realisation-film.c', 'qd-relief.c', 'qd-section-tool.c',

  'model/qd-kriging-curve.c', 'model/qd-kriging-cut-hints.c',
  'model/qd-kriging-hints.c', 'model/qd-kriging-links.c',
  'model/qd-kriging-model.c',

  'site/qd-sample-listing.c', 'site/qd-sample-panel.c', 'site/qd-series-row.c',
  'site/qd-site-group.c',

  'stages/qd-kriging-analysis.c', 'stages/qd-kriging-cut.c', 'stages/qd-kriging-export.c',
  'stages/qd-kriging-input.c', 'stages/qd-kriging-simulation.c', 'stages/qd-kriging-source.c',
  'stages/qd-kriging-stages.c', 'stages/qd-kriging-view-grid.c', 'stages/qd-series.c',

  'variogram/qd-structure-row.c', 'variogram/qd-variogram-editor.c',
  'variogram/qd-variogram-group.c',
)}
pane_includes += {'kriging': include_directories('.', 'model', 'site', 'stages', 'variogram')}
templates += ['qd-kriging-pane.ui', 'qd-sample-panel.ui', 'qd-site-group.ui', 'qd-variogram-group.ui']
