#!/bin/sh
# Installs the decoders that resmgr's own are compared with, from npm, in build/npm.
set -eu
cd "$(dirname "$0")/.."

packages="three@0.188.0 meshoptimizer@1.3.0"
prefix="$PWD/build/npm"

[ "$(cat "$prefix/installed" 2>/dev/null)" != "$packages" ] || exit 0
if ! command -v npm >/dev/null; then
	echo "npm: Node.js and npm must be on PATH, to install $packages" >&2
	exit 1
fi
echo "installing $packages in $prefix"
rm -rf "$prefix"
# shellcheck disable=SC2086 # one word for each package
npm install --prefix "$prefix" --loglevel=error --ignore-scripts --no-audit --no-fund $packages
echo "$packages" >"$prefix/installed"
