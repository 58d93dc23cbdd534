pane_sources += {'search': files('qd-search-pane.c')}
