//go:build linux && (amd64 || arm64)

package interpose_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/interpose"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/report"
)

var (
	llvmpipe = []string{"LIBGL_ALWAYS_SOFTWARE=1", "GALLIUM_DRIVER=llvmpipe"}
	zink     = []string{"LIBGL_ALWAYS_SOFTWARE=1", "GALLIUM_DRIVER=zink"}
)

func needGLHeaders(tb testing.TB) {
	tb.Helper()
	for _, header := range []string{"GL/glx.h", "EGL/egl.h", "GLES2/gl2ext.h", "X11/Xlib.h"} {
		if _, err := os.Stat("/usr/include/" + header); err != nil {
			testenv.Missing(tb, header, err)
		}
	}
}

// glFixture compiles one variant of testdata/SOURCE.c.
func glFixture(tb testing.TB, source, variant string, flags ...string) string {
	tb.Helper()
	testenv.Native(tb, "an OpenGL driver")
	needGLHeaders(tb)
	return once(tb, source+"-"+variant, func(path string) error {
		args := append([]string{"-g", "-O0", "-Wall", "-Werror", "-pthread", "-D" + variant, "-o", path, "testdata/" + source + ".c"}, flags...)
		if out, err := exec.Command("gcc", append(args, "-ldl")...).CombinedOutput(); err != nil {
			return fmt.Errorf("compiling %s: %w\n%s", source, err, out)
		}
		return nil
	})
}

// glplay runs steps in the variant LINKED, PROC or DLSYM.
func (b build) glplay(t *testing.T, opt interpose.Options, variant, steps string) outcome {
	t.Helper()
	libraries := []string{"-lX11"}
	if variant == "LINKED" {
		libraries = append(libraries, "-lGL", "-lEGL")
	}
	if opt.Env = slices.Concat(llvmpipe, opt.Env); strings.HasPrefix(steps, "glx") {
		opt.Env = append(opt.Env, display(t))
	}
	return b.watch(t, opt, append([]string{glFixture(t, "glplay", variant, libraries...)}, strings.Fields(steps)...)...)
}

// wantGLPlanted checks for what glplay's step "leak" makes.
func wantGLPlanted(t *testing.T, leaks []report.Leak) {
	t.Helper()
	got := marks(t, leaks)
	for mark, want := range map[string]report.Leak{
		"texture":      {Kind: report.Texture, Count: 1, Bytes: 4 * 87381, Names: []string{"hero"}},
		"buffers":      {Kind: report.Buffer, Count: 3, Bytes: 3 * 4096},
		"renderbuffer": {Kind: report.Texture, Count: 1, Bytes: 2 * 64 * 64, Names: []string{"renderbuffer 1"}},
	} {
		l := got[mark]
		if l.Kind != want.Kind || l.Count != want.Count || l.Bytes != want.Bytes || want.Names != nil && !slices.Equal(l.Names, want.Names) || l.Stack[0].Func != "leak" {
			t.Errorf("%s: got %+v, want %+v", mark, l, want)
		}
	}
	if len(leaks) != 3 {
		t.Errorf("leaks: %+v", leaks)
	}
}

func TestGLLeaksAtTheirLines(t *testing.T) {
	eachBuild(t, func(t *testing.T, b build) {
		for _, variant := range []string{"LINKED", "PROC", "DLSYM"} {
			for api, swap := range map[string]string{"egl": "eglSwapBuffers", "gles": "eglSwapBuffers", "glx": "glXSwapBuffers"} {
				t.Run(variant+"/"+api, func(t *testing.T) {
					s := b.glplay(t, interpose.Options{}, variant, api+" strict tidy swap leak swap close").ok(t)
					wantGLPlanted(t, s.Leaks)
					if s.Frame != 2 || len(s.Run.AliveAtExit)+len(s.Duplicates) > 0 || s.Device.API != "opengl" || !strings.HasPrefix(s.Device.Name, "llvmpipe") {
						t.Errorf("frame %d on %+v; alive %+v; duplicates %+v", s.Frame, s.Device, s.Run.AliveAtExit, s.Duplicates)
					}
					for function, want := range map[string]uint64{"glTexImage2D": 301, "glDeleteTextures": 1, "glBufferData": 4, swap: 2} {
						if got := calls(s, function); got != want {
							t.Errorf("%d calls of %s, want %d", got, function, want)
						}
					}
				})
			}
		}
	})
}

func TestGLAfterKill(t *testing.T) {
	o := plain.glplay(t, interpose.Options{}, "LINKED", "egl leak kill")
	if o.Report == nil || !o.Report.CutOff {
		t.Fatalf("status %d, report %+v", o.Status, o.Report)
	}
	wantGLPlanted(t, slices.Concat(o.Report.Leaks, o.Report.Run.AliveAtExit))
}

func TestGLContextsAndShareGroups(t *testing.T) {
	const freed, leaked, alive = 0, 1, 2
	for steps, want := range map[string]int{
		"egl leak":                                      alive,
		"egl leak share close":                          alive,
		"glx leak share close switch free close":        freed,
		"egl leak share close switch close":             leaked,
		"egl apart leak switch free close switch close": leaked,
		"egl leak doom free release":                    freed,
		"egl leak terminate release":                    leaked,
		"glx leak doom":                                 leaked,
		"egl share thread close":                        leaked,
	} {
		t.Run(steps, func(t *testing.T) {
			s := plain.glplay(t, interpose.Options{}, "LINKED", steps).ok(t)
			for fate, leaks := range map[int][]report.Leak{leaked: s.Leaks, alive: s.Run.AliveAtExit} {
				if fate == want {
					wantGLPlanted(t, leaks)
				} else if len(leaks) > 0 {
					t.Errorf("leaks %+v, alive %+v", s.Leaks, s.Run.AliveAtExit)
				}
			}
		})
	}
}

func wantSizes(t *testing.T, s *report.Snapshot, want map[string]uint64) {
	t.Helper()
	got := map[string]uint64{}
	for _, r := range s.Resources {
		got[r.Name] = r.Bytes
	}
	if !maps.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestGLFormsOfStorage(t *testing.T) {
	eachBuild(t, func(t *testing.T, b build) {
		wantSizes(t, b.glplay(t, interpose.Options{}, "PROC", "egl strict forms close").ok(t), map[string]uint64{
			"faces": 6 * 1024, "created cube": 6 * (1024 + 256), "bound cube": 6 * 256, "volume": 512 + 64, "array": 512 + 128,
			"samples": 1024, "bc1": 128, "copy": 800, "texture 900": 32, "unit": 256, "viewed": 4096,
			"named": 5000, "shrunk": 100, "renderbuffer 1": 4096,
		})
	})
}

// The step "strict" ends the program at any error, even one that the shim would hide.
func TestGLOldVersionsGetNoErrors(t *testing.T) {
	opt := interpose.Options{Env: []string{
		"MESA_GL_VERSION_OVERRIDE=2.0", "MESA_GLES_VERSION_OVERRIDE=2.0",
		"MESA_EXTENSION_OVERRIDE=-GL_EXT_unpack_subimage -GL_NV_pixel_buffer_object -GL_ARB_pixel_buffer_object -GL_EXT_pixel_buffer_object",
	}}
	for _, api := range []string{"egl", "gles2"} {
		wantGLPlanted(t, plain.glplay(t, opt, "PROC", api+" strict leak close").ok(t).Leaks)
	}
}

func TestGLDuplicates(t *testing.T) {
	var trace bytes.Buffer
	s := plain.glplay(t, interpose.Options{Trace: &trace}, "LINKED", "egl strict unlike twins close").ok(t)
	folded, err := registry.FoldTrace(&trace)
	if check(t, err); !reflect.DeepEqual(folded.Duplicates, s.Duplicates) {
		t.Errorf("the trace has %+v, and the report %+v", folded.Duplicates, s.Duplicates)
	}
	if shown := text(t, s); !regexp.MustCompile(`again at \S+glplay.c:\d+ \(twins\)\n +called from .*\(main\)`).MatchString(shown) {
		t.Errorf("the text does not lead to the upload:\n%s", shown)
	}
	got := map[string]string{}
	for _, d := range s.Duplicates {
		got[markAt(t, d.Stack)] = fmt.Sprint(d.Kind, d.Names, d.Copies, d.Bytes)
	}
	if want := map[string]string{"twin": "content[a b] 2 16384", "again": "reupload[again] 3 4096"}; !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGLHashesThePixelsAlone(t *testing.T) {
	eachBuild(t, func(t *testing.T, b build) {
		for _, api := range []string{"egl", "gles"} {
			s := b.glplay(t, interpose.Options{}, "LINKED", api+" strict unpack close").ok(t)
			got := map[uint64][]string{}
			for _, d := range s.Duplicates {
				got[d.Bytes] = slices.Sorted(slices.Values(d.Names))
			}
			want := map[uint64][]string{33 * 20 * 4: {"2 aligned", "2 skipped", "2 tight"}, 33 * 20 * 3 * 4: {"3 aligned", "3 skipped", "3 tight"}}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s: duplicates: %v", api, got)
			}
		}
	})
}

func TestGLRefusedCallsKeepTheirErrorsAndCostNothing(t *testing.T) {
	eachBuild(t, func(t *testing.T, b build) {
		for _, opt := range []interpose.Options{{}, {Profile: limited(64 << 20), Enforce: true}} {
			s := b.glplay(t, opt, "LINKED", "egl refused callback close").ok(t)
			wantSizes(t, s, map[string]uint64{"small": 64, "after an error": 64})
			if s.Run.Refused != 0 || s.Transfers.Uploaded != 0 {
				t.Errorf("%d refused, %d bytes uploaded", s.Run.Refused, s.Transfers.Uploaded)
			}
		}
	})
}

func TestGLErrorsAreThoseOfTheProgramAlone(t *testing.T) {
	env := append([]string{"MESA_GLES_VERSION_OVERRIDE=3.0"}, llvmpipe...)
	steps := "gles lenient mistakes"
	want, _ := alone(t, env, append([]string{glFixture(t, "glplay", "PROC", "-lX11")}, strings.Fields(steps)...)...)
	eachBuild(t, func(t *testing.T, b build) {
		o := b.glplay(t, interpose.Options{Env: env}, "PROC", steps)
		if o.ok(t); o.stdout != want || !strings.Contains(want, "in glTexImage2D") {
			t.Errorf("it printed\n%s\nand alone\n%s", o.stdout, want)
		}
	})
}

func TestGLRefusalReachesTheDebugCallback(t *testing.T) {
	o := plain.glplay(t, interpose.Options{Profile: limited(64 << 20), Enforce: true}, "LINKED", "egl chatty greedy")
	if o.ok(t); strings.Count(o.stdout, "GL_OUT_OF_MEMORY in glTexImage2D") != 1 || !strings.HasSuffix(o.stdout, " 505 0 0 0\n") {
		t.Errorf("it printed %q", o.stdout)
	}
}

func TestGLEnforce(t *testing.T) {
	eachBuild(t, func(t *testing.T, b build) {
		o := b.glplay(t, interpose.Options{Profile: limited(64 << 20), Enforce: true}, "DLSYM", "egl greedy meminfo")
		if s := o.ok(t); o.stdout != "0 505 0 0 0\n-1 -1 -1 500\n" || s.Run.Refused != 1 || s.Fits || calls(s, "glTexImage2D") != 2 {
			t.Errorf("it printed %q; %+v", o.stdout, s.Run)
		}
	})
	o := plain.glplay(t, interpose.Options{Profile: limited(64 << 20)}, "DLSYM", "egl greedy")
	if s := o.ok(t); o.stdout != "0 0 0 4096 0\n" || s.Fits {
		t.Errorf("without Enforce it printed %q, and fits: %v", o.stdout, s.Fits)
	}
}

func TestGLOverVulkanIsCountedOnce(t *testing.T) {
	o := plain.glplay(t, interpose.Options{Env: zink, Profile: limited(256 << 20), Enforce: true}, "LINKED", "glx leak meminfo swap close")
	s := o.ok(t)
	var total, left, ati int
	if _, err := fmt.Sscan(o.stdout, &total, &left, &ati); err != nil || total != 256<<10 || left <= 0 || left >= total || ati != left {
		t.Errorf("the memory queries gave %q", o.stdout)
	}
	i := slices.IndexFunc(s.Leaks, func(l report.Leak) bool { return l.Names[0] == "hero" })
	if i < 0 || s.Leaks[i].Bytes != 0 || s.Frame != 1 || calls(s, "vkAllocateMemory") == 0 {
		t.Errorf("frame %d, leaks %+v", s.Frame, s.Leaks)
	}
}

func TestGLLookupsKeepTheirMeaning(t *testing.T) {
	library := func(n int, flags ...string) string {
		return glFixture(t, "gllookup", fmt.Sprint("LIBRARY=", n), append([]string{"-shared", "-fPIC"}, flags...)...)
	}
	program, plugin := glFixture(t, "gllookup", "PROGRAM"), library(3, "-lGL", "-lEGL")
	bare := exec.Command(program, plugin)
	bare.Env = slices.Concat(os.Environ(), llvmpipe, []string{"LD_PRELOAD=" + library(1) + ":" + library(2)})
	if out, err := bare.CombinedOutput(); err != nil {
		t.Fatalf("without the shim: %v\n%s", err, out)
	}
	eachBuild(t, func(t *testing.T, b build) {
		// The other preloads come after the shim, or around it.
		run := func(preload string, args ...string) outcome {
			return b.watch(t, interpose.Options{Env: llvmpipe}, append([]string{"sh", "-c", `LD_PRELOAD="` + preload + `" exec "$@"`, "sh", program}, args...)...)
		}
		if o := run(library(1) + ":$LD_PRELOAD:" + library(2)); o.Status != 0 || o.Report != nil {
			t.Errorf("without GL: status %d, report %+v\n%s", o.Status, o.Report, o.stderr)
		}
		o := run("$LD_PRELOAD:"+library(1)+":"+library(2)+":"+library(4), plugin)
		s := o.ok(t)
		if _, found := marks(t, s.Leaks)["plug-in"]; !found || o.stdout != "overlay\n" || calls(s, "glTexImage2D") != 1 || calls(s, "glRenderbufferStorage") != 1 {
			t.Errorf("it printed %q; leaks %+v, calls %v", o.stdout, s.Leaks, s.Run.Calls)
		}
	})
}

func TestGLVariablesNamedAsFunctions(t *testing.T) {
	loader := glFixture(t, "gllookup", "LIBRARY=5", "-shared", "-fPIC", "-Wl,-z,relro,-z,now", "-lEGL")
	plugin := glFixture(t, "gllookup", "LIBRARY=6", "-shared", "-fPIC", loader, "-lEGL")
	chain := glFixture(t, "gllookup", "LIBRARY=1", "-shared", "-fPIC") + ":" + glFixture(t, "gllookup", "LIBRARY=2", "-shared", "-fPIC")
	host, program := glFixture(t, "gllookup", "PROGRAM"), glFixture(t, "gllookup", "LINKED", "-DLIBRARY=6", loader, "-lEGL")
	eachBuild(t, func(t *testing.T, b build) {
		for _, command := range [][]string{{program}, {"sh", "-c", `LD_PRELOAD="$LD_PRELOAD:$0" exec "$@"`, chain, host, plugin}} {
			o := b.watch(t, interpose.Options{Env: llvmpipe}, command...)
			if alive := o.ok(t).Run.AliveAtExit; marks(t, alive)["variable"].Bytes != 100 || o.stderr != "" {
				t.Errorf("%s: alive: %+v\n%s", command[0], alive, o.stderr)
			}
		}
	})
}

func TestGLHash(t *testing.T) {
	if out, err := exec.Command(fixture(t, "hashcheck", "-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")).CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}
