#!/usr/bin/env bash
# Usage: package.sh BUILT_TREE DIR. Makes the Debian packages, the tarball and the wheel in DIR.
set -euo pipefail
umask 022

here=$(dirname "$(readlink -f "$0")")
mkdir -p "$2"
output=$(readlink -f "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The packages whose code is compiled or linked into the two programs.
export LINKED_IN='libabsl-dev libc-ares-dev libcli11-dev libgrpc++-dev libprotobuf-dev libre2-dev
  libsqlite3-dev libxxhash-dev libzstd-dev rapidjson-dev'
LINKED_IN=${LINKED_IN//$'\n'/}

version=$("$1/bin/tracectl" --version | cut -d' ' -f2)
name=tracer-$version-linux-$(uname -m)
tree=$work/$name
"$here/install.sh" "$1" "$tree"

make_debs() {
  local source=$work/debs/tracer libraries
  libraries=$source/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
  mkdir -p "$source"/{etc,lib}
  cp -a "$here/debian" "$source"
  cp -a "$tree" "$source/usr"
  mkdir "$libraries"
  cd "$source"
  mv usr/lib/{libtracer.*,cmake,pkgconfig} "$libraries"
  # The drop-ins have other projects' names, so a program gets them only by asking.
  mv usr/lib/*.so* usr/lib/tracer
  # The toolkit's own packages tell the loader where CUPTI is.
  find usr -name libtracer_cuda.so -exec patchelf --remove-rpath {} +
  # Added now, since linking with it would give the hook versioned symbols.
  patchelf --add-needed libc.so.6 usr/lib/tracer/libtracer_level_zero_hook.so
  mv usr/lib/systemd lib
  mv usr/share/tracer/tracerd.conf etc
  mv usr/lib/sysusers.d/tracerd.conf debian/tracerd.sysusers
  sed -i -e 's|^prefix=.*|prefix=/usr|; s| -Wl,-rpath,[^ ]*||' \
    -e "/^libdir=/s|\$|/${libraries##*/}|" "$libraries/pkgconfig/tracer.pc"
  printf 'tracer (%s) unstable; urgency=medium\n\n  * See CHANGELOG.md.\n\n -- %s  %s\n' "$version" \
    "$(sed -n 's/^Maintainer: //p' debian/control)" "$(date -R)" >debian/changelog
  dpkg-buildpackage --build=binary --no-sign >"$work/log" 2>&1 || { cat "$work/log" >&2 && false; }
  mv ../*.deb "$output"
}

# Clusters often have an older C library, so every library that the programs load goes with them.
make_tarball() {
  local library package program packages=$LINKED_IN
  mkdir -p "$tree/libexec/lib" "$tree/share/doc/tracer/licences"
  for library in $(ldd "$tree"/bin/* | awk '$2 == "=>" { print $3 }' | sort -u); do
    cp "$library" "$tree/libexec/lib"
    packages+=" "$(dpkg -S "*/$(basename "$(readlink -f "$library")")" |
      grep ":$(dpkg --print-architecture): " | cut -d: -f1)
  done
  for package in $packages; do
    cp "/usr/share/doc/$package/copyright" "$tree/share/doc/tracer/licences/$package"
  done
  cp "$here/debian/copyright" "$tree/share/doc/tracer"
  for program in tracectl tracerd; do
    cp "$(patchelf --print-interpreter "$tree/bin/$program")" "$tree/libexec/$program"
    mv "$tree/bin/$program" "$tree/libexec/$program.real"
    cc -static -s -O2 -Wall -Wextra -Werror "$here/launcher.c" -o "$tree/bin/$program"
  done
  tar -C "$work" --owner=0 --group=0 -czf "$output/$name.tar.gz" "$name"
}

(make_debs)
"$here/wheel.sh" "$tree" "$output"
make_tarball
ls "$output"
