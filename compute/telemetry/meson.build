telemetry_deps = [
  job_dep, draw_dep, declare_dependency(include_directories: kernel_includes['telemetry']),
]
telemetry_library = static_library('telemetry',
  'qd-decoder.c', 'qd-dictionary.c', 'qd-dictionary-csv.c', 'qd-downlink.c', 'qd-layout.c',
  'qd-link.c', 'qd-link-detect.c', 'qd-pass.c', 'qd-pass-export.c', 'qd-reassembler.c',
  'qd-replay.c', 'qd-strip-chart.c', 'qd-telemetry.c', 'qd-telemetry-check.c',
  'qd-telemetry-example.c', 'qd-telemetry-work.c', 'qd-xtce.c', 'qd-xtce-nodes.c',
  'qd-xtce-types.c',
  dependencies: [
    telemetry_deps,
    dependency('libxml-2.0', include_type: 'system'),
    cc.find_library('fec', has_headers: 'fec.h'),
  ],
)
workload_deps += {
  'telemetry': declare_dependency(include_directories: '.', dependencies: telemetry_deps,
    link_with: telemetry_library),
}
