#!/usr/bin/env bash
# Usage: install.sh BUILT_TREE DIR. Copies the tree, and adds the links that Bazel cannot make.
set -euo pipefail

mkdir -p "$2"
cp -R --dereference --remove-destination --no-preserve=mode "$1/." "$2"
chmod +x "$2"/bin/{tracerd,tracectl}
ln -sf tracectl "$2/share/bash-completion/completions/tracerd"
ln -sfn ../../tracer/proto "$2/share/doc/tracer/proto"
cd "$2/lib"
ln -sf libtracer.so.1 libtracer.so
for name in libomnitrace{,-dl,-user}.so{,.1,.1.{8..12}} librocprof-sys{,-dl,-user}.so{,.0,.0.1}; do
  [[ $name == libomnitrace.so ]] || ln -sf libomnitrace.so "$name"
done
