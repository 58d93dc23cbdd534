# Built as run.sh does it, each target is a fuzzer. Otherwise it is a test that replays its inputs.
is_fuzzing = get_option('c_args').contains('-fsanitize=fuzzer-no-link')
inputs = meson.current_source_dir() / 'inputs'

fuzz_deps = [lab_dep, all_workloads]
fuzz_library = static_library('fuzz',
  'qd-fuzz.c', 'qd-fuzz-telemetry.c', is_fuzzing ? [] : 'replay.c',
  dependencies: fuzz_deps, build_by_default: false)

foreach name : ['table', 'site', 'xtce', 'csv-dictionary', 'frames', 'packets', 'exif',
    'time-units', 'saved']
  target = executable('fuzz-' + name, 'fuzz-@0@.c'.format(name),
    c_args: '-DQD_FUZZ_INPUTS="@0@"'.format(inputs),
    link_args: is_fuzzing ? '-fsanitize=fuzzer' : [],
    link_whole: fuzz_library,
    dependencies: [fuzz_deps, name == 'saved' ? workspace_dep : []],
    build_by_default: false)
  if not is_fuzzing
    test('fuzz-' + name, target, args: inputs / name, suite: 'fuzz', protocol: 'tap',
      env: test_env)
  endif
endforeach
