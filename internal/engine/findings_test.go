package engine_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

func thisLine() int {
	_, _, line, _ := runtime.Caller(1)
	return line
}

func TestLeaksGroupByLineLargestFirst(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		for i := range 3 {
			_, _ = r.NewBuffer(resmgr.BufferDesc{Name: fmt.Sprint("chunk", i), Size: 4 * KiB}, nil)
		}
		loop := thisLine() - 2
		tex := r.texture(square("hero", 256), nil)
		_, _ = r.RetainTexture(tex)
		retain := thisLine() - 1
		r.ok(r.Release(tex))

		wantError(t, r.Close(), resmgr.ErrLeaked, `"hero"`)
		var got []string
		for _, l := range r.Snapshot().Leaks {
			got = append(got, fmt.Sprint(l.Kind, l.Names, l.Count, l.Bytes, " ", filepath.Base(l.Stack[0].File), ":", l.Stack[0].Line))
		}
		want := []string{
			fmt.Sprint("texture[hero] 1 262144 findings_test.go:", retain),
			fmt.Sprint("buffer[chunk0 chunk1 chunk2] 3 12288 findings_test.go:", loop),
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		if text := r.report.String(); !strings.Contains(text, fmt.Sprint("findings_test.go:", loop)) {
			t.Errorf("the report lacks the line:\n%s", text)
		}
	})
}

func TestCleanCloseSaysNothing(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	r.ok(r.Release(r.buffer("b", noise(1, 10))))
	if r.ok(r.Close()); r.report.Len() != 0 {
		t.Errorf("it said %q", &r.report)
	}
}

func TestDuplicates(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		pixels := noise(1, 64*64*4)
		add := func(name string, immutable bool, format pixel.Format) resmgr.Texture {
			desc := square(name, 64)
			desc.Category, desc.Immutable, desc.Format = name, immutable, format
			return r.texture(desc, pixels)
		}
		expect := func(copies int, names ...string) {
			t.Helper()
			want := []report.Duplicate{{Kind: "content", Names: names, Bytes: 16 * KiB, Copies: copies, Shared: copies == 1}}
			got := r.Snapshot().Duplicates
			for i := range got {
				got[i].Stack = nil
			}
			if len(names) == 0 && len(got) != 0 || len(names) != 0 && !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
		a := add("a", true, pixel.RGBA8)
		again, err := r.RetainTexture(a)
		r.ok(err)
		expect(0)
		b := add("b", true, pixel.RGBA8)
		expect(1, "a", "b")
		if s := r.Snapshot(); a == b || len(s.Resources) != 1 || s.Resources[0].Aliases[0] != "b" {
			t.Errorf("not held once: %+v", s.Resources)
		}
		wantError(t, r.WriteTexture(b, resmgr.Region{}, pixels, 0), resmgr.ErrInvalid, "Immutable")

		mutable, unlike := add("mutable", false, pixel.RGBA8), add("unlike", true, pixel.RGBA8SRGB)
		expect(3, "a", "b", "mutable", "unlike")
		r.ok(r.Flush())
		if got := r.Snapshot().Transfers; got.Uploaded != 48*KiB || got.Redundant != 32*KiB {
			t.Errorf("%+v", got)
		}
		r.ok(r.WriteTexture(mutable, resmgr.Region{}, noise(2, len(pixels)), 0))
		expect(2, "a", "b", "unlike")
		for _, tex := range []resmgr.Texture{a, again, mutable, unlike} {
			r.ok(r.Release(tex))
		}
		expect(0)
		r.holds(b, pixels)
		r.ok(r.Release(b))

		// A program that releases everything still learns what it held twice.
		r.ok(r.Close())
		expect(2, "b", "unlike")
		if !strings.Contains(r.report.String(), "unlike") {
			t.Errorf("the report is %q", &r.report)
		}
	})
}

func TestOnlyWhatIsAlikeInEveryTraitIsShared(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	data := noise(1, KiB)
	for i, desc := range []resmgr.BufferDesc{
		{}, {Usage: resmgr.Index}, {Movable: true}, {Evictable: true}, {Evictable: true, Priority: 1}, {Evictable: true, Priority: -1},
	} {
		desc.Size, desc.Immutable = KiB, true
		for range 2 {
			_, err := r.NewBuffer(desc, data)
			if r.ok(err); len(r.Snapshot().Resources) != i+1 {
				t.Fatalf("with %+v there are %d resources, want %d", desc, len(r.Snapshot().Resources), i+1)
			}
		}
	}
}

func TestProgramOutsideTheModule(t *testing.T) {
	testenv.Heavy(t)
	testdev.Vulkan(t)
	dir, root := t.TempDir(), testenv.Root()
	files := map[string][]byte{}
	for name, from := range map[string]string{"main.go": "testdata/forgetful/main.go", "go.mod": "../../go.mod", "go.sum": "../../go.sum"} {
		var err error
		if files[name], err = os.ReadFile(from); err != nil {
			t.Fatal(err)
		}
	}
	_, requires, _ := strings.Cut(string(files["go.mod"]), "\n")
	files["go.mod"] = fmt.Appendf(nil, "module game\n%s\nrequire github.com/resmgr/resmgr v0.0.0\nreplace github.com/resmgr/resmgr => %q\n", requires, root)
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	testenv.Program(t, "go")
	cmd := exec.Command("go", "run", "-mod=mod", "-trimpath=false", ".")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation")
	out, err := cmd.CombinedOutput()
	above, _, _ := strings.Cut(string(files["main.go"]), "// never released")
	line := fmt.Sprint(filepath.Join(dir, "main.go"), ":", strings.Count(above, "\n")+1)
	text := string(out)
	if err != nil || !strings.Contains(text, "hero/albedo") || !strings.Contains(text, line) || strings.Contains(text, "hero/mesh") || strings.Contains(text, "Validation") {
		t.Errorf("%v; want hero/albedo alone, at %s, in:\n%s", err, line, out)
	}
}

func TestCloseReportsTheMostCopiesEverHeld(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	for _, copies := range []int{2, 50, 3} {
		var all []resmgr.Buffer
		for range copies {
			all = append(all, r.buffer("b", noise(1, 64)))
		}
		for _, b := range all {
			r.ok(r.Release(b))
		}
	}
	if r.ok(r.Close()); r.Snapshot().Duplicates[0].Copies != 50 {
		t.Errorf("%+v", r.Snapshot().Duplicates)
	}
}

func TestGrowthIsReportedAfterATidyShutdown(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	var pile []resmgr.Buffer
	for i := range uint64(400) {
		pile = append(pile, r.buffer("particle", noise(i, 8)))
		r.frame(pile[i])
	}
	for _, b := range pile {
		r.ok(r.Release(b))
	}
	r.ok(r.Close())
	if f := r.Snapshot().Findings; len(f) != 1 || f[0].Kind != report.Growing || f[0].Count != 390 || f[0].Names[0] != "particle" {
		t.Errorf("%+v", f)
	}
}
