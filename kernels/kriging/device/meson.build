# What only a device runs. The headers that it shares with the CPU are in the folder above.
device_programs += files('kriging.cl', 'kriging-global.cl', 'kriging-patches.cl',
  'kriging-single.cl')
device_headers += files('qd-kriging-batch.h', 'qd-kriging-cell.h', 'qd-kriging-local.h',
  'qd-kriging-offsets.h', 'qd-kriging-patch-join.h', 'qd-kriging-patch-solve.h',
  'qd-kriging-sets.h', 'qd-kriging-single-search.h', 'qd-kriging-single-solve.h',
  'qd-kriging-soft.h')
kriging_device_includes = include_directories('.')
