#!/bin/sh
# Installs a newer lavapipe and validation layer than Debian's, and VMA's header, from conda-forge, in build/mesa26.
set -eu
cd "$(dirname "$0")/.."

packages="mesa-lavapipe=26.2.3 vulkan-validation-layers=1.4.341.0 vulkan-memory-allocator=3.3.0"
prefix="$PWD/build/mesa26"
# The manifests name the prefix, so a checkout that has moved installs again.
stamp="$prefix $packages"

[ "$(cat "$prefix/installed" 2>/dev/null)" != "$stamp" ] || exit 0
if ! command -v micromamba >/dev/null; then
	echo "mesa26: conda-forge's micromamba must be on PATH, to install $packages" >&2
	exit 1
fi
echo "installing $packages in $prefix"
rm -rf "$prefix"
# shellcheck disable=SC2086 # one word for each package
micromamba create -q -y -p "$prefix" --override-channels -c conda-forge $packages
echo "$stamp" >"$prefix/installed"
