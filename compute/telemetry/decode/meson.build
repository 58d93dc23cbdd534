deps = [telemetry_detect_dep, telemetry_layout_dep, telemetry_read_dep]
telemetry_decode_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('telemetry-decode',
    'qd-arrivals.c', 'qd-capture.c', 'qd-decoder.c', 'qd-extraction.c', 'qd-extractor.c',
    'qd-packet-batch.c', 'qd-sequencer.c',
    dependencies: deps))
