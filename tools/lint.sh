#!/usr/bin/env bash
# Checks format and lint. `./dev lint` calls this once the packages are there.
set -euo pipefail
cd "$(dirname "$0")/.."

files() { git ls-files --cached --others --exclude-standard -- "$@"; }

if [[ ${1:-} == --fix ]]; then
  files '*.c' '*.cc' '*.h' '*.hpp' '*.proto' | xargs clang-format -i
  files '*.py' | xargs black --quiet --line-length 100
fi
files '*.c' '*.cc' '*.h' '*.hpp' '*.proto' | xargs clang-format --dry-run --Werror
files '*.py' | xargs black --quiet --line-length 100 --diff --check
files '*.sh' dev .ci/run | xargs shellcheck
files '*.py' ':!tests' | xargs mypy --strict --ignore-missing-imports --no-error-summary

bazel build --show_result=0 --noshow_progress //proto:api_generated
flags=(-I. -Iclient/include -Iclient/abi/include -isystem bazel-bin/proto -DTRACER_TEST_POINTS
  -DCL_TARGET_OPENCL_VERSION=300)
files '*.c' | xargs -I{} clang-tidy --quiet {} -- "${flags[@]}" 2> >(grep -v 'warnings generated' >&2)
files '*.cc' | xargs -P "$(nproc)" -I{} clang-tidy --quiet {} -- -std=c++20 "${flags[@]}" \
  2> >(grep -v 'warnings generated' >&2)
