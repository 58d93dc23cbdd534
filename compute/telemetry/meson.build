telemetry_deps = [
  workload_dep, draw_dep, declare_dependency(include_directories: ['.', 'common', 'decode', 'decode/layout', 'dictionary', 'dictionary/read', 'dictionary/xtce', 'link', 'link/detect', 'output', 'pass', 'pass/rules', 'plot']),
  declare_dependency(include_directories: kernel_includes['telemetry']),
]
telemetry_library = static_library('telemetry',
  'common/qd-memory-guard.c', 'decode/layout/qd-last-values.c', 'decode/layout/qd-layout-cache.c',
  'decode/layout/qd-layout-columns.c', 'decode/layout/qd-layout-containers.c',
  'decode/layout/qd-layout-time.c', 'decode/layout/qd-layout-walk.c', 'decode/layout/qd-packet.c',
  'decode/qd-batch-stats.c', 'decode/qd-capture.c', 'decode/qd-decoder.c', 'decode/qd-extraction.c',
  'decode/qd-extractor.c', 'decode/qd-packet-batch.c', 'decode/qd-sequencer.c',
  'dictionary/qd-crc.c', 'dictionary/qd-dictionary.c', 'dictionary/qd-formula.c',
  'dictionary/read/qd-dictionary-csv-values.c', 'dictionary/read/qd-dictionary-csv.c',
  'dictionary/xtce/qd-xtce-alarms.c', 'dictionary/xtce/qd-xtce-calibrators.c',
  'dictionary/xtce/qd-xtce-crc.c', 'dictionary/xtce/qd-xtce-document.c',
  'dictionary/xtce/qd-xtce-nodes.c', 'dictionary/xtce/qd-xtce-types.c', 'dictionary/xtce/qd-xtce.c',
  'link/detect/qd-link-detect-channels.c', 'link/detect/qd-link-detect-coding.c',
  'link/detect/qd-link-detect-frames.c', 'link/detect/qd-link-detect-packets.c',
  'link/detect/qd-link-detect-time.c', 'link/detect/qd-link-detect.c', 'link/qd-count-history.c',
  'link/qd-downlink-demux.c', 'link/qd-downlink.c', 'link/qd-frame-sorter.c',
  'link/qd-link-preset.c', 'link/qd-link.c', 'link/qd-packet-file.c', 'link/qd-reassembler.c',
  'output/qd-pass-export.c', 'output/qd-pass-report.c', 'pass/qd-current-packets.c',
  'pass/qd-event-log.c', 'pass/qd-event.c', 'pass/qd-pass-run.c', 'pass/qd-pass-time-axis.c',
  'pass/qd-pass-warnings.c', 'pass/qd-pass.c', 'pass/rules/qd-capture-profile.c',
  'pass/rules/qd-rules-infer.c', 'pass/rules/qd-stray-times.c', 'plot/qd-replay.c',
  'plot/qd-strip-chart.c', 'plot/qd-traces.c', 'qd-telemetry.c',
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
