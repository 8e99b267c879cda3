#!/usr/bin/env bash
# Runs the tests and counts their cases. `./dev test` calls this once the packages are there.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
passed=0
failed=0

# count STATUS [REPORT...]
count() {
  local good bad
  read -r good bad < <(
    python3 -c '
import sys, xml.etree.ElementTree as xml
faults = [any(part.tag in ("failure", "error") for part in case)
          for report in sys.argv[1:] for case in xml.parse(report).iter("testcase")]
print(faults.count(False), faults.count(True))' "${@:2}"
  )
  # A test that does not build or start leaves no report.
  ((passed += ${good:-0}, failed += ($1 != 0 || ${good:-0} == 0) && ${bad:-0} == 0 ? 1 : ${bad:-0}))
}

# in_bazel [--config=NAME] TARGET...
in_bazel() {
  local status reports
  : >"$work/events"
  "${bazel[@]}" test --keep_going "--build_event_text_file=$work/events" "$@"
  status=$?
  mapfile -t reports < <(sed -n 's|.*uri: "file://\(.*/test\.xml\)"|\1|p' "$work/events" | sort -u)
  count $status "${reports[@]}"
}

# For a test that needs the whole checkout, root or the network.
outside_bazel() {
  echo '<testsuites/>' >"$work/report.xml"
  (cd bazel-bin && XML_OUTPUT_FILE=$work/report.xml PYTHONPATH=$root/tests /usr/bin/python3 -B "$root/$1")
  count $? "$work/report.xml"
}

# client_tests_with DIR, which holds another build of tests/programs.
client_tests_with() {
  TRACER_TEST_PROGRAMS=$1 outside_bazel tests/client_test.py
  TRACER_TEST_PROGRAMS=$1 outside_bazel tests/life_test.py
}

bazel=(bazel)
in_bazel --config=asan --build_tests_only //client/... //storage/...
# Against the ordinary daemon, since a sanitized one would add minutes to each run of CI.
bazel build --config=asan //tests/programs:{puppet,life,own_reader,plugin_with_{own,shared}_client.so} ||
  count 1
sanitized_programs=$(readlink -f bazel-bin/tests/programs)
if [[ ${1:-} == --full ]]; then
  in_bazel --config=asan //... --test_tag_filters=-no_asan
  in_bazel --config=tsan //... --test_tag_filters=-no_tsan
fi
in_bazel //...
TRACER_SANITIZED=1 client_tests_with "$sanitized_programs"
outside_bazel tests/system/dependent_test.py

if [[ ${1:-} == --full ]]; then
  outside_bazel tests/system/packages_test.py
  outside_bazel tests/system/boot_test.py
  tests/system/aarch64.sh "$work/aarch64" || count 1
  TRACER_EMULATED=1 client_tests_with "$work/aarch64"
  bazel=(env "JAVA_HOME=$BAZEL_7_PREFIX/lib/jvm" "$BAZEL_7_PREFIX/bin/bazel" --batch --nosystem_rc
    "--output_base=$work/bazel7")
  in_bazel --noenable_bzlmod --symlink_prefix=/ //...
fi

echo "$passed passed, $failed failed"
((failed == 0))
