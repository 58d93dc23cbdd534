deps = [flow_cloud_dep, flow_film_dep, netcdf_writer_dep]
flow_tracks_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('flow-tracks',
    'qd-density.c', 'qd-tracks-netcdf.c', 'qd-tracks-text.c', 'qd-tracks.c',
    dependencies: deps))
