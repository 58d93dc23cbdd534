pane_sources += {'flow': files(
  'qd-flow-batch-panel.c',
  'qd-flow-film-row.c', 'qd-flow-history.c', 'qd-flow-map.c',
  'qd-flow-pane.c', 'qd-flow-time-bar.c',
)}
