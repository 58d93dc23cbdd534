pane_sources += {'kriging': files('qd-kriging-pane.c')}
