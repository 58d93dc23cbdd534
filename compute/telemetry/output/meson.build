deps = [telemetry_plot_dep]
telemetry_output_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('telemetry-output',
    'qd-apid-variables.c', 'qd-csv-rows.c', 'qd-export-files.c', 'qd-layout-plans.c',
    'qd-parameter-attributes.c', 'qd-pass-csv.c', 'qd-pass-export.c', 'qd-pass-netcdf.c',
    'qd-pass-report.c',
    dependencies: [deps, netcdf_writer_dep]))
