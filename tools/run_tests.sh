#!/usr/bin/env bash
# Runs the tests and counts their cases. `./dev test` calls this once the packages are there.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

passed=0
failed=0

# run [--config=NAME] TARGET...
run() {
  local events status report failed_before=$failed
  events=$(mktemp)
  bazel test --keep_going "--build_event_text_file=$events" "$@"
  status=$?
  while read -r report; do
    read -r good bad < <(
      python3 -c '
import sys, xml.etree.ElementTree as xml
faults = [any(part.tag in ("failure", "error") for part in case)
          for case in xml.parse(sys.argv[1]).iter("testcase")]
print(faults.count(False), faults.count(True))' "$report"
    )
    ((passed += good, failed += bad))
  done < <(sed -n 's|.*uri: "file://\(.*/test\.xml\)"|\1|p' "$events" | sort -u)
  rm -f "$events"
  # A test that does not build leaves no report.
  ((status == 0 || failed > failed_before)) || ((++failed))
}

run //...
run --config=asan //client/... //storage/... //tests:client_test //tests:life_test
if [[ ${1:-} == --full ]]; then
  run --config=asan //... --test_tag_filters=-no_asan
  run --config=tsan //... --test_tag_filters=-no_tsan
fi

echo "$passed passed, $failed failed"
((failed == 0))
