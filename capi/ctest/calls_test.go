//go:build linux

package ctest

import (
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/resmgr/resmgr/internal/daemon"
	"github.com/resmgr/resmgr/internal/dev/clib"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// assets returns a folder with the files that testdata/loading.c names.
func assets(t *testing.T) string {
	t.Helper()
	files := fixture.Triangle()
	files["draco.gltf"], files["meshopt.gltf"] = fixture.Draco(false)["scene.gltf"], fixture.Meshopt(false)["scene.gltf"]
	files["basis.ktx2"] = &fstest.MapFile{Data: fixture.UASTC(4, 4, make([]byte, 16))}
	const astc4x4 = 157
	files["astc.ktx2"] = &fstest.MapFile{Data: fixture.KTX2(astc4x4, 4, 4, 0, 0, 1, 1, 0, make([]byte, 16))}
	const dxgiR8 = 61
	files["terrain.dds"] = &fstest.MapFile{Data: fixture.DDS(dxgiR8, 512, 512, 10, 1, false, make([]byte, (4*512*512-1)/3))}
	dir := t.TempDir()
	must(t, os.CopyFS(dir, files))
	return dir
}

// portableCases are those that run on Windows too, by the devices that they run on.
var portableCases = map[string]string{
	"sim vulkan opengl": "content frames views mapping threads streaming feedback virtual load background",
	"sim vulkan":        "aliasing allocations",
	"sim":               "handles structs reports profiles sources pools compaction margins plugins stale closed",
}

// Each case is a function of one C program, which is built with the sanitizers.
func TestCalls(t *testing.T) {
	flags := "-fsanitize=address,undefined -lEGL -lvulkan"
	if testenv.Emulated() {
		// Only the simulator's cases run, and LeakSanitizer needs ptrace, which qemu lacks.
		flags = "-fsanitize=undefined -fno-plt -Wl,--unresolved-symbols=ignore-in-object-files"
	}
	program := clib.Compile(t, "gcc", append([]string{"-std=c99", "-fno-sanitize-recover=all", "testdata/cases.c", "testdata/resources.c", "testdata/streaming.c",
		"testdata/virtual.c", "testdata/memory.c", "testdata/loading.c", "testdata/misuse.c", "testdata/attach.c"}, strings.Fields(flags)...)...)
	folder := assets(t)
	all := map[string]string{"vulkan": "external attach_vulkan", "opengl": "attach_opengl"}
	maps.Copy(all, portableCases)
	for devices, cases := range all {
		for device := range strings.FieldsSeq(devices) {
			for name := range strings.FieldsSeq(cases) {
				t.Run(name+"/"+device, func(t *testing.T) {
					env := []string{"ASSETS=" + folder, "SCRATCH=" + t.TempDir()}
					if device != "sim" {
						testenv.Native(t, "a driver")
						env = append(env, "ASAN_OPTIONS=detect_leaks=0") // Mesa has some
					}
					if out := run(t, env, program, name, device); out != "" {
						t.Error(out)
					}
				})
			}
		}
	}
	t.Run("daemon", func(t *testing.T) { run(t, []string{"SOCKET=" + startDaemon(t)}, program, "sharing", "sim") })
}

// Every function gets zeros and nulls, after each kind of handle where it takes one first.
func TestNullsGiveErrors(t *testing.T) {
	harmless := " begin_frame end_frame flush wait_idle set_profile mark_used new_aliased check_margins trim count_frame wait_asset wait_read "
	var calls strings.Builder
	for name, parameters := range declared(t) {
		short, zeros := strings.TrimPrefix(name, "resmgr_"), strings.Repeat(", 0", len(parameters)-1)
		switch {
		case short == "last_error":
		case strings.Contains(parameters[0], "*") || short == "image_size" || short == "opengl_format":
			fmt.Fprintf(&calls, "REFUSED(%s(0%s));\n", name, zeros)
		default:
			fmt.Fprintf(&calls, "EACH(dead) REFUSED(%s(dead[i]%s));\n", name, zeros)
			if !strings.Contains(harmless, " "+short+" ") && !strings.HasPrefix(short, "close") && short != "release_asset" {
				fmt.Fprintf(&calls, "EACH(live) REFUSED(%s(live[i]%s));\n", name, zeros)
			}
		}
	}
	generated := write(t, "calls.inc", calls.String())
	run(t, []string{"ASSETS=" + assets(t)}, clib.Compile(t, "gcc", `-DCALLS="`+generated+`"`, "testdata/nulls.c"))
}

func startDaemon(t *testing.T) (socket string) {
	t.Helper()
	dir, err := os.MkdirTemp("", "resmgr-c") // t.TempDir can be too long for a socket
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	socket = filepath.Join(dir, "socket")
	d, err := daemon.Listen(daemon.Config{Socket: socket, Capacity: 256 << 20, ReportDir: dir, Log: slog.New(slog.DiscardHandler)})
	must(t, err)
	go func() { _ = d.Serve() }()
	t.Cleanup(func() { _ = d.Close() })
	return socket
}
