#!/usr/bin/env bash
# Usage: run.sh [SECONDS [TARGET...]]. What a fuzzer finds goes into found/, where the tests run it.
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || targets=(ring hello segment)
bazel build --config=fuzz --show_result=0 //tests/fuzz:fuzzer
fuzzer=$(realpath bazel-bin/tests/fuzz/fuzzer)
for target in "${targets[@]}"; do
  corpus=${XDG_CACHE_HOME:-$HOME/.cache}/tracer-fuzz/$target
  mkdir -p "$corpus" tests/fuzz/found
  FUZZ_TARGET=$target "$fuzzer" "-max_total_time=$seconds" -timeout=20 -malloc_limit_mb=1024 \
    "-artifact_prefix=tests/fuzz/found/$target-" "$corpus"
done
