#!/bin/sh
# Runs tests as programs for Linux on arm64, under qemu-user. The kernel need not know how to start such a program.
#
#   arm64.sh test ARGUMENT...          `go test` for arm64
#   arm64.sh wrap PROGRAM              puts in the program's place a script that runs it under qemu
#   arm64.sh run PROGRAM ARGUMENT...   wraps a program and runs it
set -eu
self=$(realpath "$0")
work=$(dirname "$self")/../build/arm64
system=/usr/aarch64-linux-gnu
action=${1:?usage: $0 test|wrap|run ARGUMENT...}
shift

# The program gets the script's path as its own, so it can start itself again.
# Without G_SLICE, qemu can hang in the child of a fork, on a lock of an older GLib's allocator.
wrap() {
	mv "$1" "$1.arm64"
	# shellcheck disable=SC2016 # for the new script to expand
	printf '#!/bin/sh\nG_SLICE=always-malloc exec %s -L %s -0 "$0" "$0.arm64" "$@"\n' "$(command -v qemu-aarch64)" "$system" >"$1"
	chmod +x "$1"
}

case $action in
wrap)
	wrap "$1"
	;;
run)
	# The C that a test compiles is for arm64 too.
	wrap "$1"
	PATH=$work:$system/bin:$PATH ARM64_SCRIPT=$self exec "$@"
	;;
test)
	mkdir -p "$work"
	for name in cc:gcc gcc:gcc g++:g++; do
		ln -sf "$(command -v "aarch64-linux-gnu-${name#*:}")" "$work/${name%:*}"
	done
	# go-gl wants libGL for one function, which no test calls.
	printf '!<arch>\n' >"$work/libGL.a"
	export GOOS=linux GOARCH=arm64 CGO_ENABLED=1 CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++
	# There is no driver for arm64, which CI=true would make a failure.
	CI='' exec go test -exec "sh '$self' run" -ldflags="-extldflags '\"-L$work\" -Wl,--defsym=glXGetProcAddress=0'" "$@"
	;;
*)
	echo "$0: $action is not test, wrap or run" >&2
	exit 2
	;;
esac
