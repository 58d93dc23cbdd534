deps = [telemetry_link_dep]
telemetry_detect_dep = declare_dependency(include_directories: '.', dependencies: deps,
  link_with: static_library('telemetry-detect',
    'qd-link-detect-channels.c', 'qd-link-detect-coding.c', 'qd-link-detect-frames.c',
    'qd-link-detect-time.c', 'qd-link-detect.c',
    dependencies: deps))
