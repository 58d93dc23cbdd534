pane_sources += {'image': files('qd-filter-rows.c', 'qd-image-pane.c', 'qd-image-viewer.c')}
