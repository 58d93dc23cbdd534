pane_sources += {
  'telemetry': files('qd-event-list.c', 'qd-link-panel.c', 'qd-parameter-list.c', 'qd-player.c',
    'qd-player-state.c', 'qd-row-text.c', 'qd-telemetry-files.c', 'qd-telemetry-pane.c',
    'qd-transport-bar.c'),
}
