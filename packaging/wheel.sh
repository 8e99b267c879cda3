#!/usr/bin/env bash
# Usage: wheel.sh TREE DIR. Packs an installed tree's Python module as a wheel in DIR.
set -euo pipefail

version=$("$1/bin/tracectl" --version | cut -d' ' -f2)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
about=$work/tracerd-$version.dist-info
mkdir "$about"
cp -R "$1/lib/python/tracerd" "$work"
cat >"$about/METADATA" <<TEXT
Metadata-Version: 2.1
Name: tracerd
Version: $version
Summary: Spans, counters and triggers for the tracer trace collector
Requires-Python: >=3.10
Provides-Extra: api
Requires-Dist: grpcio; extra == "api"
Requires-Dist: protobuf>=3.20; extra == "api"
TEXT
cat >"$about/WHEEL" <<TEXT
Wheel-Version: 1.0
Generator: tracer
Root-Is-Purelib: false
Tag: cp310-abi3-manylinux_2_17_$(uname -m)
TEXT
/usr/bin/python3 -m wheel pack --dest-dir "$2" "$work" >/dev/null
