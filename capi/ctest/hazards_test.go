//go:build linux

package ctest

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/clib"
)

func TestHazards(t *testing.T) {
	const source = "testdata/hazards.c"
	for linking, args := range map[string][]string{"shared": {source}, "static": {source, clib.Prefix(t) + "/lib/libresmgr.a"}} {
		program := clib.Compile(t, "gcc", args...)
		for name, ending := range map[string]string{
			"crash":            `\A(qemu: .*\n)?signal: segmentation fault`,
			"callback":         `\ASIGSEGV(?s:.*)signal: `,
			"handled-crash":    `\A<nil>\z`,
			"handled-callback": `\A<nil>\z`,
			"wild":             `\Awent on\n<nil>`,
			"handled-wild":     `\A<nil>\z`,
			"storm-off-stack":  `\A<nil>\z`,
			"pipe":             `\Asignal: broken pipe`,
			"terminate":        `\Asignal: terminated`,
			"storm":            `\Awent on\n<nil>`,
			"sigwait":          `\Awent on\n<nil>`,
			"fork":             `\Awent on\n<nil>`,
			"threads":          `\Awent on\n<nil>`,
			"fibers":           lineOf(t, source, `"of a fiber"`) + `.*\nwent on\n<nil>`,
		} {
			t.Run(name+"/"+linking, func(t *testing.T) {
				out, err := attempt(t, []string{"GOMAXPROCS=2"}, "sh", "-c", `ulimit -c 0; exec "$0" "$1"`, program, name)
				want(t, fmt.Sprint(out, err), ending)
			})
		}
	}
}

// The library outlasts the plugin that brought it in, and passes a crash on to the handler that it found.
func TestAPluginThatIsUnloaded(t *testing.T) {
	const source = "testdata/plugin.c"
	plugin := clib.Compile(t, "gcc", "-DPLUGIN", "-shared", "-fPIC", source)
	want(t, run(t, nil, clib.Compile(t, "gcc", "-Wl,--as-needed", source), plugin), lineOf(t, source, `"of a plugin"`)+` \(play\)`)
}

func TestStacks(t *testing.T) {
	const source = "testdata/stacks.cpp"
	own := `created at .*` + lineOf(t, source, "resmgr_new_buffer(")
	for _, flags := range []string{"-O2 -fomit-frame-pointer", "-O0 -no-pie " + clib.Prefix(t) + "/lib/libresmgr.a"} {
		out := run(t, nil, clib.Compile(t, "g++", append([]string{source}, strings.Fields(flags)...)...))
		want(t, out, `9\.0 MiB in 3 buffers: terrain`, own+` \(game::leak`, lineOf(t, source, "\t\tleak();")+` \(game::Level::load`,
			lineOf(t, source, "Level().load"), lineOf(t, source, "\tlarge();"))
	}
	t.Run("without unwind tables", func(t *testing.T) {
		want(t, run(t, nil, clib.Compile(t, "g++", "-O2", "-fomit-frame-pointer", "-fno-exceptions", "-fno-asynchronous-unwind-tables", source)), own)
	})
}

// Run it with the default CGO_CFLAGS, which optimise.
func BenchmarkFromC(b *testing.B) {
	program := clib.Compile(b, "gcc", "-O2", "-fomit-frame-pointer", "testdata/speed.c", clib.Prefix(b)+"/lib/libresmgr.a")
	b.ResetTimer()
	out, err := exec.Command(program, strconv.Itoa(b.N)).CombinedOutput()
	if err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	for line := range strings.Lines(string(out)) {
		var name string
		var nanoseconds float64
		if _, err := fmt.Sscan(line, &name, &nanoseconds); err != nil {
			b.Fatal(line)
		}
		b.ReportMetric(nanoseconds, "ns/"+name)
	}
}
