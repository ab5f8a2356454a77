#!/bin/sh
# Runs the benchmarks beside VMA. Arguments name sections; -h lists them.
# VMA_INCLUDE is the folder that holds vk_mem_alloc.h.
set -eu

version=3.3.0
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)

fail() {
	printf 'bench: %s\n' "$@" >&2
	exit 2
}

if [ "$*" = host ]; then # it needs no VMA
	cd "$root"
	CGO_ENABLED=1 exec go run ./bench host
fi

cxx=$(go env CXX)
command -v "${cxx%% *}" >/dev/null ||
	fail "VMA needs a C++ compiler, and $cxx is not installed (Debian: apt-get install g++)."

if [ -z "${VMA_INCLUDE:-}" ]; then
	prefix=$root/build/vma-$version
	VMA_INCLUDE=$prefix/include/vma
	if [ ! -f "$VMA_INCLUDE/vk_mem_alloc.h" ]; then
		command -v micromamba >/dev/null ||
			fail "vk_mem_alloc.h of Vulkan Memory Allocator $version is needed." \
				"Set VMA_INCLUDE to the folder that holds it, or install micromamba and run this again."
		echo "bench: installing VMA $version from conda-forge into $prefix" >&2
		micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "vulkan-memory-allocator=$version" >&2 ||
			fail "micromamba could not install VMA. Set VMA_INCLUDE to the folder that holds vk_mem_alloc.h."
	fi
fi
[ -f "$VMA_INCLUDE/vk_mem_alloc.h" ] ||
	fail "there is no vk_mem_alloc.h in $VMA_INCLUDE. Set VMA_INCLUDE to the folder that holds it."

# $cxx may carry flags, and CGO_CXXFLAGS is a list of them.
# shellcheck disable=SC2086
echo '#include <vulkan/vulkan.h>' | $cxx ${CGO_CXXFLAGS:-} -E -x c++ - >/dev/null 2>&1 ||
	fail "VMA needs the Vulkan headers (Debian: apt-get install libvulkan-dev)."

found=$(sed -n 's|^<b>Version \(.*\)</b>.*|\1|p' "$VMA_INCLUDE/vk_mem_alloc.h")
echo "VMA ${found:-of unknown version}"
[ "$found" = "$version" ] || echo "bench: the figures in docs/benchmarks.md are for VMA $version" >&2

include=$(CDPATH='' cd -- "$VMA_INCLUDE" && pwd)
cd "$root"
VMA_INCLUDE=$include CGO_ENABLED=1 CGO_CXXFLAGS="'-I$include' ${CGO_CXXFLAGS:-}" exec go run -tags vma ./bench "$@"
