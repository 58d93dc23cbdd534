pane_sources += {'search': files('qd-search-model.c', 'qd-search-pane.c')}
templates += 'qd-search-pane.ui'
