pane_sources += {
  'telemetry': files('qd-event-list.c', 'qd-folding-bar.c',
    'qd-event-model.c', 'qd-link-panel.c', 'qd-parameter-list.c',
    'qd-player.c', 'qd-row-text.c', 'qd-telemetry-actions.c', 'qd-telemetry-model.c',
    'qd-telemetry-pane.c'),
}
templates += 'qd-telemetry-pane.ui'
