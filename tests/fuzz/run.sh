#!/usr/bin/env bash
# run.sh [TARGET…]: runs the named fuzzers, or all, under ASan and UBSan, each for
# QUADRANT_FUZZ_SECONDS (600). What they learn stays in build-fuzz/corpus; a finding stops the run
# and lands in build-fuzz/findings.
set -euo pipefail

cd "$(dirname "$(readlink -f "$0")")/../.."
build="build-fuzz"
inputs=tests/fuzz/inputs
unwatched=$PWD/tests/fuzz/unwatched.txt
flags=(-fsanitize=fuzzer-no-link -fno-sanitize-recover=all
  "-fsanitize-ignorelist=$unwatched" "-fsanitize-coverage-ignorelist=$unwatched")
targets=("$@")
(($# > 0)) || mapfile -t targets < <(ls $inputs)

[[ -e $build/build.ninja ]] ||
  CC=clang meson setup $build -Doptimization=1 -Db_sanitize=address,undefined -Db_lundef=false \
    -Dc_args="${flags[*]}" -Dc_link_args=-fsanitize=fuzzer-no-link -Dauto_features=disabled

# GLib's own allocator would hide errors from the sanitizer.
export G_SLICE=always-malloc UBSAN_OPTIONS=print_stacktrace=1
for target in "${targets[@]}"; do
  ninja -C $build "tests/fuzz/fuzz-$target"
  mkdir -p "$build/corpus/$target" $build/findings
  "$build/tests/fuzz/fuzz-$target" -max_total_time="${QUADRANT_FUZZ_SECONDS:-600}" -timeout=20 \
    -max_len=16384 -artifact_prefix="$build/findings/$target-" -print_final_stats=1 \
    "$build/corpus/$target" "$inputs/$target"
done
