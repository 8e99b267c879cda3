#!/usr/bin/env bash
# Checks format and lint. `./dev lint` calls this once the packages are there.
set -euo pipefail
cd "$(dirname "$0")/.."

files() { git ls-files --cached --others --exclude-standard -- "$@"; }

if [[ ${1:-} == --fix ]]; then
  files '*.c' '*.cc' '*.h' '*.hpp' '*.proto' | xargs clang-format -i
  files '*.py' '*.pyi' | xargs black --quiet --line-length 100
fi
files '*.c' '*.cc' '*.h' '*.hpp' '*.proto' | xargs clang-format --dry-run --Werror
files '*.py' '*.pyi' | xargs black --quiet --line-length 100 --diff --check
files '*.sh' '*.bash' dev .ci/run | xargs shellcheck
files '*.py' '*.pyi' | xargs ruff check --quiet --isolated --select E4,E7,E9,F,B --ignore B023,B905
files '*.py' '*.pyi' ':!tests' | xargs mypy --strict --ignore-missing-imports --no-error-summary

mapfile -t generated < <(bazel query --noshow_progress 'attr(tags, generated, //...)')
bazel build --show_result=0 --noshow_progress //proto:api_generated "${generated[@]}"
files '*.c' '*.cc' ':!examples/bazel' | xargs -P "$(nproc)" -n 1 tools/tidy.sh
