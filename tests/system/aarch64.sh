#!/usr/bin/env bash
# Usage: aarch64.sh DIR. Cross-compiles the client and its test programs. Each program in DIR runs
# its AArch64 build under qemu-user.
set -euo pipefail

source=$(dirname "$(readlink -f "$0")")/../..
flags=(-O2 -fPIC -Wall -Wextra -Werror -Wno-missing-field-initializers
  -I"$source" -I"$source/client/include" -I"$source/client/abi/include")
c() { aarch64-linux-gnu-gcc "${flags[@]}" "$@"; }

mkdir -p "$1/arm"
cd "$1/arm"
c -std=c++20 -fno-exceptions -fno-rtti -fvisibility=hidden -c "$source"/client/*.cc
c -shared -Wl,-z,defs,--version-script="$source/client/exports.lds" ./*.o -o libtracer.so.1
c -shared "$source/tests/programs/plugin.c" "$PWD/libtracer.so.1" -o ../plugin_with_shared_client.so
c -shared "$source/tests/programs/plugin.c" ./*.o -o ../plugin_with_own_client.so
for program in puppet life own_reader; do
  c -std=c++20 "$source/tests/programs/$program.cc" ./*.o -lstdc++ -lm -o "$program"
  printf '#!/bin/sh\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu %q "$@"\n' "$PWD/$program" >"../$program"
  chmod +x "../$program"
done
