#!/bin/sh
# Runs a command with Wine ready for the Windows build: a prefix of its own in build/wine, a display, and Vulkan for MinGW.
# docs/development.md says what stands in for the parts of Windows that Wine lacks.
set -eu
top=$(cd "$(dirname "$0")/.." && pwd)
work=$top/build/wine
cc=x86_64-w64-mingw32-gcc

if [ "${WINE_HAS_DISPLAY:-}" != yes ]; then
	# A heap at a random address now and then covers a page that Wine needs, and the process does not start.
	WINE_HAS_DISPLAY=yes exec setarch -R xvfb-run -a -s '-screen 0 1024x768x24 -noreset' sh "$0" "$@"
fi

# What the Vulkan SDK would give the examples: the headers, and a library that imports from the loader.
mkdir -p "$work/sdk"
ln -sfn /usr/include/vulkan "$work/sdk/vulkan"
ln -sfn /usr/include/vk_video "$work/sdk/vk_video"
{ echo EXPORTS && sed -n 's/^VKAPI_ATTR .* VKAPI_CALL \(vk[[:alnum:]]*\)(.*/\1/p' /usr/include/vulkan/vulkan_core.h; } >"$work/sdk/vulkan-1.def"
(cd "$work/sdk" && x86_64-w64-mingw32-dlltool -d vulkan-1.def -D vulkan-1.dll -l libvulkan-1.a)
export CPATH="$work/sdk"

export WINEPREFIX="$work/prefix" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
mkdir -p "$WINEPREFIX"
wineserver -p
trap 'wineserver -k || true' EXIT
# Wine's services start now, or they would inherit a test's output and keep it open.
wine winecfg -v win10 >"$work/boot.log" 2>&1 || { cat "$work/boot.log" >&2 && exit 1; }
# So does the desktop, which lasts only while a window does.
wine notepad >/dev/null 2>&1 &
$cc -Wall -Wextra -Werror -shared -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" "$top/internal/dev/wine/testdata/standin.c" -lws2_32

"$@"
