#!/bin/sh
# Runs on this machine's GPU what can be shown only there, and leaves the result in
# build/hardware/result.txt. A step that fails does not stop the rest, but the status is then 1.
set -eu
cd "$(dirname "$0")/.."

out=build/hardware
result=$out/result.txt
mkdir -p "$out"
rm -f "$result" "$out/layout.json"
: >"$out/details"
: >"$out/summary"
status=0

# step TITLE COMMAND... keeps a command's output. A test that skipped has shown nothing.
step() {
	title=$1
	shift
	echo "hardware: $title" >&2
	outcome=ok
	if ! "$@" >"$out/log" 2>&1; then
		outcome=FAILED
	fi
	if grep -Eq 'skipped for want of|nothing to compare with' "$out/log" && ! grep -q -e '--- FAIL' "$out/log"; then
		outcome='not run'
	fi
	[ "$outcome" != FAILED ] || status=1
	printf '  %-8s %s\n' "$outcome" "$title" >>"$out/summary"
	printf '\n== %s\n$ %s\n' "$title" "$*" >>"$out/details"
	grep -Ev '^(=== | +--- PASS)' "$out/log" >>"$out/details" || true
}

resmgr=bin/resmgr
step "Devices" $resmgr devices
step "Vulkan: conformance" go test -count=1 -v -run '^TestConformance$' ./internal/driver/vulkan
step "Vulkan: the simulator's sizes against the driver's" $resmgr calibrate -o "$out/layout.json"
step "OpenGL: conformance" go test -count=1 -v -tags opengl -run '^TestConformance$' ./internal/driver/gl
step "OpenGL: estimates against the driver's count" $resmgr calibrate --device opengl
# shellcheck disable=SC2086 # one word for each section
step "Benchmarks" bench/run.sh ${BENCH:-}

{
	echo "$($resmgr --version), $(uname -srm)"
	cat "$out/summary" "$out/details"
} >"$result"
cat "$out/summary"
rm "$out/summary" "$out/details" "$out/log"
echo "The result is in $result."
exit $status
