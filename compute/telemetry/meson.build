telemetry_deps = [
  workload_dep, draw_dep, declare_dependency(include_directories: kernel_includes['telemetry']),
]
telemetry_library = static_library('telemetry',
  'qd-batch.c', 'qd-capture.c', 'qd-crc.c', 'qd-decoder.c', 'qd-dictionary-csv-values.c',
  'qd-dictionary-csv.c', 'qd-dictionary.c', 'qd-digest.c', 'qd-downlink-admit.c', 'qd-downlink.c',
  'qd-event.c', 'qd-evidence-channels.c', 'qd-evidence-judge.c', 'qd-evidence.c', 'qd-extractor.c',
  'qd-formula.c', 'qd-frame-sorter.c', 'qd-headroom.c', 'qd-history.c',
  'qd-last-values.c', 'qd-latest.c',
  'qd-layout-questions.c', 'qd-layout-time.c', 'qd-layout-values.c', 'qd-layout.c',
  'qd-link-detect-coding.c', 'qd-link-detect-frames.c', 'qd-link-detect-packets.c',
  'qd-link-detect-time.c', 'qd-link-detect.c', 'qd-link.c', 'qd-log.c', 'qd-packet-file.c',
  'qd-packet.c', 'qd-pass-export.c', 'qd-pass-query.c', 'qd-pass-remarks.c', 'qd-pass-report.c',
  'qd-pass-time.c', 'qd-pass.c', 'qd-preset.c', 'qd-reassembler.c', 'qd-replay.c', 'qd-resolver.c',
  'qd-sifter.c', 'qd-stray-times.c', 'qd-strip-chart.c',   'qd-telemetry-work.c',
  'qd-telemetry.c', 'qd-traces.c', 'qd-xtce-alarms.c', 'qd-xtce-calibrators.c', 'qd-xtce-crc.c',
  'qd-xtce-document.c', 'qd-xtce-nodes.c', 'qd-xtce-types.c', 'qd-xtce.c',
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

subdir('proof')
