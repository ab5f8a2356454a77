//go:build linux

package ctest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/daemon"
	"github.com/resmgr/resmgr/internal/dev/clib"
	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/record/file"
)

// TestVMA is one test, so that its parts can share what takes long to compile.
func TestVMA(t *testing.T) {
	r := newVMARig(t)
	t.Setenv("RESMGR_PROFILE", "")
	t.Setenv("RESMGR_SOCKET", "")
	theirs, ours := r.real(t), r.noted(t, r.dropIn)
	gains := r.link(t, r.object(t, vmaSources+"gains.cpp"), ours)

	parts := []struct {
		name string
		test func(*testing.T)
	}{
		{"random calls", func(t *testing.T) { vmaRandomCalls(t, r, theirs, ours) }},
		{"the manual", func(t *testing.T) { vmaManual(t, r, theirs, ours) }},
		{"leaks", func(t *testing.T) { vmaLeaks(t, r, gains) }},
		{"a profile", func(t *testing.T) { vmaProfile(t, r, gains) }},
		{"a lease", func(t *testing.T) { vmaLease(t, gains) }},
		{"misuse", func(t *testing.T) { vmaMisuse(t, r, gains) }},
		{"configurations", func(t *testing.T) { vmaConfigurations(t, r) }},
		{"threads and the letter of the manual", func(t *testing.T) {
			for _, part := range []string{"threads", "late-frees", "letter"} {
				if _, complaints := r.run(t, nil, gains, part); complaints != "" {
					t.Errorf("%s: %s", part, complaints)
				}
			}
		}},
	}
	passed := 0
	for _, part := range parts {
		t.Run(part.name, func(t *testing.T) {
			if part.test(t); !t.Failed() {
				passed++
			}
		})
	}
	if passed < len(parts) {
		return
	}
	declarations, _, _ := strings.Cut(read(t, r.header+"/vk_mem_alloc.h"), "#endif // AMD_VULKAN_MEMORY_ALLOCATOR_H")
	functions := regexp.MustCompile(`VMA_CALL_POST (vma\w+)\(`).FindAllStringSubmatch(declarations, -1)
	for _, match := range functions {
		if !r.called[match[1]] {
			t.Errorf("no test has called %s", match[1])
		}
	}
	if len(functions) != len(r.called) {
		t.Errorf("the header declares %d functions, and %d were called", len(functions), len(r.called))
	}
}

func vmaRandomCalls(t *testing.T, r *vmaRig, theirs, ours string) {
	player := r.object(t, vmaSources+"random.cpp")
	onVMA, onDropIn := r.link(t, player, theirs), r.link(t, player, ours)
	for seed, rig := range []struct{ driver, minorVersion, executes string }{
		{"discrete", "1", "1"}, {"discrete", "0", "1"}, {"noncoherent", "3", "1"}, {"navi21", "2", "0"}, {"vangogh", "0", "0"},
	} {
		t.Run(rig.driver+" with Vulkan 1."+rig.minorVersion, func(t *testing.T) {
			env, err := realdriver.Environ(rig.driver, t.TempDir())
			if err != nil {
				testenv.Missing(t, "the driver of "+rig.driver, err)
			}
			if _, complaints := r.agree(t, env, onVMA, onDropIn, fmt.Sprint(seed), "2400", rig.minorVersion, rig.executes); strings.Contains(complaints, "resmgr") {
				t.Error(complaints)
			}
		})
	}
}

func vmaManual(t *testing.T, r *vmaRig, theirs, ours string) {
	player := r.object(t, vmaSources+"manual.cpp")
	lines, complaints := r.agree(t, nil, r.link(t, player, theirs), r.link(t, player, ours))
	// One chapter takes more than the heap's size, as VMA allows.
	want(t, complaints, `\Aresmgr: budget "vram" is over .*\n\z`)
	dumps := regexp.MustCompile(`(?ms)^json (.*?)^end of json`).FindAllStringSubmatch(strings.Join(lines, ""), -1)
	if len(dumps) == 0 || slices.ContainsFunc(dumps, func(dump []string) bool { return !json.Valid([]byte(dump[1])) }) {
		t.Errorf("these are not all JSON: %q", dumps)
	}

	lines, complaints = r.agree(t, nil, r.link(t, player, r.real(t, vmaDebugging...)), r.link(t, player, r.object(t, r.dropIn, vmaDebugging...)), "debug")
	want(t, strings.Join(lines, ""), `^bytes\[i\]\[63\]: 220$`, `^vmaCheckCorruption\(vma, 2\): -13$`, `^bytes\[1\]\[0\]: 239$`)
	want(t, complaints, `^resmgr: vmaCheckPoolCorruption: something has written past the end of the allocation "" of 64 bytes$`)
}

func vmaLeaks(t *testing.T, r *vmaRig, gains string) {
	at := func(text string) string { return lineOf(t, vmaSources+"gains.cpp", text) }
	trace := filepath.Join(t.TempDir(), "game.trace")
	for _, env := range [][]string{nil, {"RESMGR_TRACE=" + trace}} {
		_, report := r.run(t, env, gains, "leak")
		want(t, report, `^resmgr: 3 leaks, 160.0 MiB never released`, `terrain, pooled, particles`, `created at .*`+at("the call that leaks name"),
			`160.0 MiB\n +called from .*`+at("the first leak"), `3.0 KiB\n +called from .*`+at("the second leak"))
	}
	s, err := file.Open(trace)
	must(t, err)
	if s.Frame != 10 || s.Device.Name != `A "mock"` || len(s.Leaks) != 1 || s.Leaks[0].Bytes != 160<<20+8<<10 || s.Leaks[0].Names[0] != "terrain" {
		t.Errorf("the trace has %d frames on %q, and the leaks %+v", s.Frame, s.Device.Name, s.Leaks)
	}

	page := filepath.Join(t.TempDir(), "profile.html")
	r.run(t, []string{"RESMGR_REPORT=" + page}, gains, "leak")
	want(t, read(t, page), `<html`, `terrain`, `gains\.cpp`)
}

func vmaProfile(t *testing.T, r *vmaRig, gains string) {
	profile := write(t, "tiny.toml", "name = \"tiny\"\n[vram]\nlimit = \"64 MiB\"\n")
	lines, report := r.run(t, []string{"RESMGR_PROFILE=" + profile}, gains, "fill")
	want(t, lines[0], `^-2 after 64 MiB, with a budget of 64 MiB and 0 allocations in RAM$`)
	want(t, report, `^resmgr: vmaCreateBuffer: .*needs 1.0 MiB, but budget "vram" of profile "tiny"`)

	out, err := attempt(t, []string{"RESMGR_PROFILE=no-such-profile"}, gains, "fill")
	if want(t, out, `^resmgr: vmaCreateAllocator: RESMGR_PROFILE: .*no-such-profile`); err == nil {
		t.Error("the allocator was made")
	}
}

func vmaLease(t *testing.T, gains string) {
	socket := startDaemon(t)
	cmd := exec.CommandContext(t.Context(), gains, "fill")
	cmd.Env = append(os.Environ(), "RESMGR_SOCKET="+socket)
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	var made int
	if _, err := fmt.Sscanf(line, "-2 after %d MiB, with a budget of 256 MiB and 0 allocations in RAM", &made); err != nil || made < 240 || made > 256 {
		t.Fatalf("in a pool of 256 MiB: %s", line)
	}

	// The daemon's profiler shows what it has heard of the program's allocations.
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		status, err := daemon.FetchStatus(t.Context(), socket)
		must(t, err)
		if c := status.Clients; len(c) == 1 && c[0].Lease == 256<<20 && c[0].Resources == made && c[0].Frames == 1 {
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("the daemon's clients are %+v", c)
		}
	}
	must(t, in.Close())
	must(t, cmd.Wait())
}

func vmaMisuse(t *testing.T, r *vmaRig, gains string) {
	_, complaints := r.run(t, nil, gains, "misuse")
	want(t, complaints,
		`^resmgr: vmaDestroyBuffer: the VmaAllocation is null, already freed, or another allocator's$`,
		`^resmgr: vmaDestroyAllocator: the VmaAllocator is null or destroyed$`,
		`^resmgr: vmaDestroyPool: the pool still has allocations`, `^resmgr: vmaDestroyPool: the VmaPool is another allocator's$`,
		`^resmgr: vmaUnmapMemory: the allocation has been unmapped as often as it was mapped$`,
		`^resmgr: vmaCreateBuffer: a pointer or a Vulkan handle that it needs is null$`,
		`^resmgr: vmaVirtualFree: the VmaVirtualAllocation is null, already freed`, `^resmgr: vmaDestroyVirtualBlock: the block still has 1 allocations`)
	if strings.Contains(complaints, "never released") {
		t.Errorf("a call that failed has left something:\n%s", complaints)
	}
}

func vmaConfigurations(t *testing.T, r *vmaRig) {
	_, complaints := r.run(t, nil, r.link(t, r.noted(t, vmaSources+"configured.cpp", "-I", filepath.Dir(r.dropIn))))
	want(t, complaints, `^resmgr: vmaCreateAllocator: vk\w+ is not linked`)

	// VMA 3.1 has nothing for Win32.
	win32 := regexp.MustCompile(`(?s)#if !defined\(VMA_EXTERNAL_MEMORY_WIN32\).*?\n#endif\s|#if VMA_EXTERNAL_MEMORY_WIN32.*?#endif|VMA_ALLOCATOR_CREATE_KHR_EXTERNAL_MEMORY_WIN32_BIT = \w+,`)
	older := filepath.Dir(write(t, "vk_mem_alloc.h", win32.ReplaceAllString(strings.Split(read(t, r.header+"/vk_mem_alloc.h"), "#if defined(__cplusplus) && defined(__INTELLISENSE__)")[0], "")))
	for _, flags := range []string{
		"-std=c++20 -Wpedantic -Wshadow -Wconversion -Wundef -fno-exceptions -fno-rtti -DVMA_STATIC_VULKAN_FUNCTIONS=1 -DVMA_VULKAN_VERSION=1001000",
		"-std=c++17 -DVMA_VULKAN_VERSION=1000000 -DVMA_STATS_STRING_ENABLED=0 -I " + older,
		"-DVMA_VULKAN_VERSION=1000000 -DVMA_DEDICATED_ALLOCATION=0 -DVMA_BIND_MEMORY2=0 -DVMA_MEMORY_BUDGET=0 -DVMA_BUFFER_DEVICE_ADDRESS=0 " +
			"-DVMA_MEMORY_PRIORITY=0 -DVMA_EXTERNAL_MEMORY=0 -DVMA_KHR_MAINTENANCE4=0",
	} {
		r.object(t, r.dropIn, append(strings.Fields(flags), "-fsyntax-only")...)
	}

	sdk := t.TempDir()
	must(t, os.Symlink(older, sdk+"/vma"))
	clib.Compile(t, "g++", "-E", "-I", sdk, r.dropIn)
}
