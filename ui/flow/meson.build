pane_sources += {'flow': files('qd-flow-pane.c', 'qd-flow-time-bar.c')}
