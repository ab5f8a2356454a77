#!/bin/sh
# This made the traces and reports in run/, which every later release must open.
# They are never made again: a new version of a format gets a new folder.
#
#	cd testdata/v1 && sh generate/run.sh
set -eu
out=$PWD/run
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cp ../../internal/interpose/testdata/vkplay.c ../../internal/interpose/testdata/glplay.c "$work"
cd "$work"
gcc -g -pthread -ffile-prefix-map="$PWD"=. -o vkplay vkplay.c -lvulkan
gcc -g -pthread -ffile-prefix-map="$PWD"=. -DLINKED -o glplay glplay.c -lX11 -lGL -lEGL
printf 'name = "tiny"\n[vram]\nlimit = "64 MiB"\n' > tiny.toml

resmgr run --profile tiny.toml --enforce --suppress "$out/known.supp" --report "$out/vulkan.json" --trace "$out/vulkan.trace" \
	-- ./vkplay open tidy leak take=128 close open take=2
LIBGL_ALWAYS_SOFTWARE=1 EGL_PLATFORM=surfaceless resmgr run --profile tiny.toml --report "$out/opengl.json" --trace "$out/opengl.trace" \
	-- ./glplay egl twins swap leak swap close
