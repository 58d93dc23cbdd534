deps = [telemetry_source_dep]
telemetry_link_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('telemetry-link',
    'qd-channel-coding.c', 'qd-count-history.c', 'qd-downlink-demux.c', 'qd-downlink.c',
    'qd-frame-check.c', 'qd-frame-sorter.c', 'qd-frame-sync.c', 'qd-link-options.c', 'qd-link.c',
    'qd-packet-file.c', 'qd-reassembler.c',
    dependencies: [deps, cc.find_library('fec', has_headers: 'fec.h')]))
