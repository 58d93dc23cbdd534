pane_sources += {'image': files('qd-image-pane.c')}
