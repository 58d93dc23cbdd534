pane_sources += {
  'telemetry': files('qd-link-panel.c', 'qd-parameter-list.c', 'qd-player.c',
    'qd-telemetry-pane.c', 'qd-transport-bar.c'),
}
