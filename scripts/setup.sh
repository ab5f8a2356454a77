#!/bin/sh
# Installs the Debian packages that a target of the Makefile lacks, and says so
# first. Where it cannot, it says what is needed and lets make go on: the demo
# then runs on the simulator, and the driver's tests skip. With CI=true it fails.
set -eu

packages="gcc libc6-dev libvulkan1 mesa-vulkan-drivers pkg-config libgl-dev libegl1 libegl-mesa0 libgl1-mesa-dri"
needs="a C compiler, pkg-config, OpenGL's headers, EGL, the Vulkan loader, and drivers for both (Mesa's need no GPU)"
case "${1:-}" in
demo)
	without="the demo runs on the simulator"
	;;
test)
	packages="$packages g++ libvulkan-dev libdrm-dev vulkan-validationlayers libegl-dev libopengl-dev libglx-mesa0 xvfb xauth glslang-tools"
	packages="$packages libx11-dev libxcursor-dev libxi-dev libxinerama-dev libxrandr-dev libxxf86vm-dev chromium"
	packages="$packages vulkan-tools curl jq ffmpeg glmark2-x11 gfxreconstruct mpv apitrace libgles-dev"
	packages="$packages libdraco-dev gltfpack git cmake make man-db bash-completion zsh fish"
	needs="$needs, with a C++ compiler, CMake, Vulkan's headers and validation layer, the X11 headers that GLFW takes, libdraco, gltfpack, Xvfb, glslangValidator and Chromium"
	without="the tests that need a driver skip, and the packages that need a header do not build"
	;;
dist)
	packages="gcc g++ libc6-dev pkg-config libgl-dev libdraco-dev"
	needs="C and C++ compilers, pkg-config, OpenGL's headers, and libdraco's headers and static library"
	without="the Linux archive lacks OpenGL or Draco, or does not build"
	;;
arm64)
	packages="gcc-aarch64-linux-gnu g++-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user pkg-config libgl-dev libvulkan-dev libegl-dev"
	needs="aarch64-linux-gnu-gcc and its g++, qemu-aarch64, pkg-config, and the headers of OpenGL, EGL and Vulkan"
	without="the tests for arm64 fail"
	;;
cross)
	packages="gcc libc6-dev pkg-config libgl-dev gcc-mingw-w64-x86-64-win32"
	[ "$(uname -m)" = aarch64 ] || packages="$packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross"
	needs="x86_64-w64-mingw32-gcc, aarch64-linux-gnu-gcc, pkg-config and OpenGL's headers"
	without="Windows and Linux on arm64 do not build"
	;;
windows)
	packages="$packages wine wine64 gcc-mingw-w64-x86-64-win32 g++-mingw-w64-x86-64-win32 clang lld"
	packages="$packages libvulkan-dev vulkan-validationlayers libgl1 libglx-mesa0 xvfb xauth"
	needs="Wine, MinGW-w64 for C and C++, clang and lld, Xvfb, Vulkan's headers and validation layer, and Mesa's drivers"
	without="the tests for Windows fail"
	;;
*)
	echo "usage: $0 demo|test|dist|arm64|cross|windows [PACKAGE...]" >&2
	exit 2
	;;
esac
shift
packages="$packages $*"

say() { echo "setup: $*" >&2; }

give_up() {
	say "$*"
	[ "${CI:-}" != true ] || exit 1
	say "going on; without them $without"
	exit 0
}

# From 1.21, Go fetches the version that go.mod asks for by itself.
case "$(GOTOOLCHAIN=local go version 2>/dev/null || true)" in
"" | *" go1."?[.\ ]* | *" go1.1"?[.\ ]* | *" go1.20"[.\ ]*)
	say "resmgr needs Go $(sed -n 's/^go //p' "$(dirname "$0")/../go.mod") or newer on PATH: https://go.dev/dl/"
	exit 1
	;;
esac

if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
	give_up "this is not Debian or Ubuntu, so nothing is installed. You need $needs"
fi

missing=
for package in $packages; do
	dpkg-query -W -f '${Architecture} ${db:Status-Status}\n' "$package" 2>/dev/null |
		grep -Eqx "(all|$(dpkg --print-architecture)) installed" ||
		missing="$missing $package"
done
[ -n "$missing" ] || exit 0

sudo=
if [ "$(id -u)" != 0 ]; then
	command -v sudo >/dev/null || give_up "there is no sudo. As root, run: apt-get install$missing"
	sudo=sudo
fi

say "installing with ${sudo:+sudo }apt-get:$missing"
# One unreachable source fails the update, though the others may have all that is needed.
$sudo apt-get -q update || say "apt-get update failed; trying the lists at hand"
# shellcheck disable=SC2086 # one word for each package
$sudo env DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=120 install --no-install-recommends $missing ||
	give_up "could not install:$missing"
