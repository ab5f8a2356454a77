//go:build linux && wine

package ctest

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const game = "testdata/windows.c"

// TestWindows uses the Windows archive under Wine. `make test-windows` runs it.
func TestWindows(t *testing.T) {
	if os.Getenv("WINE_HAS_DISPLAY") == "" {
		t.Fatal("run this through scripts/wine.sh, which makes a prefix for it")
	}
	u := unpack(t)
	t.Run("demo", u.demo)
	t.Run("leak", u.leak)
	t.Run("calls", u.calls)
	t.Run("daemon", u.daemon)
	t.Run("unload", func(t *testing.T) { run(t, nil, "wine", u.compile(t, "unload", mingw, "-DUNLOAD", game)) })
}

func (u unpacked) demo(t *testing.T) {
	for device, api := range map[string]string{"vulkan": "Vulkan", "opengl": "OpenGL"} {
		want(t, run(t, nil, "wine", "start", "/exec", u.path("bin/resmgr.exe"), "demo", "--device", device, "--validate"),
			`^Played a generated scene on `+api, `^Validation gave 0 messages`, `^Verdict +fits`, `^1 duplicate, `, `^1 leak, `)
	}
	none := filepath.Join(t.TempDir(), "none.json")
	want(t, run(t, []string{"VK_ICD_FILENAMES=" + none, "VK_DRIVER_FILES=" + none}, "wine", u.path("bin/resmgr.exe"), "demo"),
		`^warning: using the simulator: `, `^Played a generated scene on the simulator`)
}

func (u unpacked) leak(t *testing.T) {
	lines := []string{`created at .*` + lineOf(t, game, `"terrain", .size`) + ` \(load_level\)`, lineOf(t, game, "\tload_level();") + ` \(main\)`}
	// clang looks for MinGW's runtime under another name than Debian gives it.
	runtime := filepath.Dir(strings.TrimSpace(run(t, nil, mingw, "-print-libgcc-file-name")))
	for name, c := range map[string]struct {
		compiler    string
		args, stack []string
	}{
		"dll":      {mingw, []string{"-g"}, lines},
		"static":   {mingw, append([]string{"-g"}, u.static(t)...), lines},
		"pdb":      {"clang", []string{"--target=x86_64-w64-mingw32", "-g", "-gcodeview", "-fuse-ld=lld", "-Wl,--pdb=", "-L" + runtime}, lines},
		"symbols":  {mingw, nil, []string{`created at .*Zoë 游戏.*/symbols\.exe\+0x\w+ \(load_level\)`, `\(main\)`}},
		"stripped": {mingw, []string{"-s"}, []string{`created at .*/stripped\.exe\+0x\w+\r?$`}},
	} {
		t.Run(name, func(t *testing.T) {
			in := u
			if name == "pdb" { // Wine finds none whose path is not ASCII
				in = unpacked(t.TempDir())
				must(t, os.CopyFS(string(in), os.DirFS(string(u))))
			}
			out := run(t, nil, "wine", in.compile(t, name, c.compiler, append([]string{game}, c.args...)...), "leak", onDriveZ(t.TempDir()))
			want(t, out, append(c.stack, `3\.0 MiB.* terrain`)...)
			if name != "stripped" && strings.Count(out, "called from") != 1 {
				t.Errorf("the stack goes on past main:\n%s", out)
			}
		})
	}
}

// calls is TestCalls, less the cases that take EGL or file descriptors.
func (u unpacked) calls(t *testing.T) {
	program := u.compile(t, "cases", mingw, "-g", "-pthread",
		"testdata/cases.c", "testdata/resources.c", "testdata/streaming.c", "testdata/virtual.c", "testdata/memory.c", "testdata/loading.c", "testdata/misuse.c")
	folder := onDriveZ(assets(t))
	for devices, cases := range portableCases {
		for device := range strings.FieldsSeq(devices) {
			for name := range strings.FieldsSeq(cases) {
				t.Run(name+"/"+device, func(t *testing.T) {
					if out := run(t, []string{"ASSETS=" + folder, "SCRATCH=" + onDriveZ(t.TempDir())}, "wine", "start", "/exec", program, name, device); out != "" {
						t.Error(out)
					}
				})
			}
		}
	}
}

// daemon leaves the socket and the reports where they are by default, which is within Wine's prefix.
func (u unpacked) daemon(t *testing.T) {
	for _, name := range []string{"RESMGR_SOCKET", "XDG_RUNTIME_DIR", "XDG_STATE_HOME"} {
		t.Setenv(name, "")
	}
	folder := strings.TrimSpace(run(t, nil, "wine", "cmd", "/c", `echo %LocalAppData%\resmgr`))
	onLinux := strings.TrimSpace(run(t, nil, "wine", "winepath", folder))
	must(t, os.RemoveAll(onLinux))
	command, client := u.path("bin/resmgr.exe"), u.compile(t, "client", mingw, "-g", game)
	status := func() string {
		out, _ := attempt(t, nil, "wine", command, "status")
		return out
	}
	noDaemon := `no daemon is running on ` + regexp.QuoteMeta(folder+`\resmgr.sock`)
	want(t, status(), noDaemon)

	daemon := start(t, "wine", command, "daemon", "--profile", "desktop-2gb")
	killed := start(t, "wine", client, "share")
	await(t, status, `^ +0 +1 +[1-9][\d.]* MiB .* running +game$`)

	// script gives top a terminal, of which Wine makes a console.
	top := start(t, "script", "-qec", "stty rows 24 cols 100; wine '"+command+"' top", os.DevNull)
	await(t, top.said, `game`)
	_, err := io.WriteString(top.input, "q")
	must(t, err)
	must(t, top.Wait())

	must(t, killed.Process.Kill())
	await(t, status, `died +3\.0 MiB .* game$`)
	path := regexp.MustCompile(regexp.QuoteMeta(folder) + `\\reports\\.*\.json`).FindString(status())
	report, _ := attempt(t, nil, "wine", command, "report", path)
	want(t, report, `terrain`, lineOf(t, game, `"terrain", .size`))

	must(t, daemon.Process.Signal(os.Interrupt)) // which Wine turns into Ctrl-C
	must(t, daemon.Wait())
	want(t, daemon.said(), `stopping`)
	want(t, status(), noDaemon)
	if _, err := os.Stat(filepath.Join(onLinux, "resmgr.sock")); err == nil {
		t.Error("the daemon has left its socket")
	}
}
