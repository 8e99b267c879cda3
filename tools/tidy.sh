#!/usr/bin/env bash
# Runs clang-tidy on one file, from the root, once Bazel has made the generated headers.
set -euo pipefail

cuda=${CUDA_HOME:-/usr/local/cuda}
if [[ $1 =~ (cuda|nvtx_tour) && ! -e $cuda/include/cuda.h ]]; then
  echo "$1 is not checked: there is no CUDA toolkit"
  exit
fi
flags=(-I. -isystem bazel-bin -isystem bazel-bin/proto -DTRACER_TEST_POINTS
  -isystem "$cuda/include" -isystem "$cuda/extras/CUPTI/include" -DCL_TARGET_OPENCL_VERSION=300)
for directory in client/{,abi/,adapters/*/}include; do flags+=("-I$directory"); done
read -ra system < <(pkg-config --cflags-only-I mpich python3)
[[ $1 == *.c ]] || flags+=(-std=c++20)
clang-tidy --quiet "$1" -- "${flags[@]}" "${system[@]/#-I/-isystem}" 2>&1 | sed '/ generated\.$/d'
