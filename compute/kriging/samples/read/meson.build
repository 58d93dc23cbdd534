deps = [kriging_samples_dep, kriging_table_dep]
kriging_read_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('kriging-read',
    'qd-sample-columns.c', 'qd-sample-crs.c', 'qd-sample-declustering.c', 'qd-sample-extras.c',
    'qd-sample-labels.c', 'qd-sample-nodata.c', 'qd-sample-reader.c', 'qd-sample-repeats.c', 'qd-sample-rows.c',
    'qd-sample-strays.c', 'qd-sample-transform.c', 'qd-samples-read.c',
    dependencies: deps))
