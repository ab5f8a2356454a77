package symbols

import (
	"debug/elf"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

var gameStacks = map[string][]string{
	"inlined":     {"inner", "middle", "outer", "main:inlined"},
	"interleaved": {"main:interleaved"},
	"callback":    {"callback", "driver_call_back", "main:callback"},
	"plugin":      {"hidden", "plugin_load", "main:plugin"},
	"thread":      {"worker"},
	"driver":      {"driver_thread"},
	"deep":        slices.Repeat([]string{"descend"}, 16),
	"noreturn":    {"quit", "finish", "main:noreturn"},
}

var engineStacks = map[string][]string{
	"vma":     {"gfx::Pool::grow", "main:vma"},
	"binding": {"gfx::(anonymous namespace)::Texture::Texture", "gfx::load", "main:binding"},
	"own":     {"vk::ownCode", "main:own"},
}

func TestFileAndLine(t *testing.T) {
	r := newRig(t)
	for _, command := range []string{
		"gcc -gdwarf-5 -fPIE -pie",
		"gcc -gdwarf-4 -O2 -fno-PIE -no-pie",
		"gcc -g -O2 -gz",
		"gcc -g -O2 -gz=zlib-gnu",
		"gcc -g -O2 -flto",
		"gcc -g -O2 -fPIE -pie -ffunction-sections -Wl,--gc-sections",
		"gcc -gdwarf-5 -gdwarf64",
		"gcc -g -gsplit-dwarf",
		"gcc -g -O2 -gsplit-dwarf",
		"g++ -g -O2 -gsplit-dwarf -gz",
		"g++ -gdwarf-4 -O2 -gsplit-dwarf",
		"g++ -gdwarf-4",
		"g++ -gdwarf-5 -O2",
		"g++ -g -O2 -flto",
		"clang -gdwarf-4 -O2",
		"clang -gdwarf-5 -O2 -fPIE -pie -ffunction-sections -Wl,--gc-sections",
		"clang++ -gdwarf-5 -O2",
	} {
		t.Run(command, func(t *testing.T) {
			r := r.in(t)
			if strings.Contains(command, "++") {
				r.expect(r.files(), r.record(r.build(command, "engine.cpp")), engineStacks)
			} else {
				r.expect(r.files(), r.record(r.build(command, "game.c")), gameStacks)
			}
		})
	}
}

// These builds name functions in the symbol table alone, or there alone in full.
func TestSparseDebugInformation(t *testing.T) {
	r := newRig(t)
	for _, command := range []string{"g++ -g1", "clang++ -gline-tables-only"} {
		t.Run(command, func(t *testing.T) {
			r := r.in(t)
			r.expect(r.files(), r.record(r.build(command, "engine.cpp")), map[string][]string{"own": engineStacks["own"]})
		})
	}
}

func TestGoProgram(t *testing.T) {
	testenv.Heavy(t)
	r := newRig(t)
	t.Setenv("CGO_ENABLED", "1")
	for _, strip := range []string{"", "-s -w"} {
		exe := filepath.Join(t.TempDir(), "game")
		// The probe is linked last, so that the build cache serves all else.
		r.tool("go", "build", "-buildvcs=false", "-trimpath=false", "-o", exe, "-ldflags", strip+" -linkmode=external -extldflags="+r.path("libresmgr-interpose.so"), "./testdata/gomain")
		r.expect(r.files(), r.record(exe), map[string][]string{"go": {"main.create", "main.main"}})
	}
}

func funcsOf(calls []Call) (names []string) {
	for _, c := range calls {
		names = append(names, c.Func)
	}
	return names
}

func TestWithoutDebugInformation(t *testing.T) {
	r := newRig(t)
	for _, command := range []string{"gcc -g -fPIE -pie", "gcc -g -fno-PIE -no-pie"} {
		full := r.build(command, "game.c")
		exe := full + ".stripped"
		r.tool("strip", "--strip-debug", "-o", exe, full)
		rec := r.record(exe)
		calls := rec.process(r.files()).Resolve(rec.stacks["noreturn"])
		if len(calls) != 3 {
			t.Fatalf("%s: got %v", command, calls)
		}
		for i, mark := range gameStacks["noreturn"] {
			c, want := calls[i], r.marked(mark)
			offset, ok := strings.CutPrefix(c.File, exe+"+")
			if !ok || c.Func != want.Func || c.Line != 0 || c.Module != exe {
				t.Fatalf("%s: got %v for %v", command, c, want)
			}
			if got := strings.Fields(r.tool("addr2line", "-e", full, offset))[0]; !strings.HasSuffix(got, "game.c:"+strconv.Itoa(want.Line)) {
				t.Errorf("%s: addr2line takes %s for %s, want %v", command, offset, got, want)
			}
		}
	}

	rec := r.record(r.build("g++", "engine.cpp"))
	if got := funcsOf(rec.process(r.files()).Resolve(rec.stacks["vma"])); !slices.Equal(got, []string{"gfx::Pool::grow", "main"}) {
		t.Errorf("C++: got %q", got)
	}

	// What a stripped library does not export must not take the name of a neighbour.
	r.tool("strip", r.path("libplugin.so"))
	rec = r.record(r.build("gcc -s", "game.c"))
	if got := funcsOf(rec.process(r.files()).Resolve(rec.stacks["plugin"])); !slices.Equal(got, []string{"", "plugin_load", ""}) {
		t.Errorf("stripped: got %q", got)
	}
}

func TestSeparateDebugFile(t *testing.T) {
	r := newRig(t)
	for name, c := range map[string]struct{ id, place string }{
		"beside":       {"none", "DIR/game.debug"},
		"in .debug":    {"0x0102", "DIR/.debug/game.debug"},
		"under a root": {"none", "ROOT/DIR/game.debug"},
		"by build ID":  {"0xabcdef01", "ROOT/.build-id/ab/cdef01.debug"},
	} {
		t.Run(name, func(t *testing.T) {
			r := r.in(t)
			exe, root := r.build("gcc -g -Wl,--build-id="+c.id, "game.c"), t.TempDir()
			debug := strings.NewReplacer("DIR", filepath.Dir(exe), "ROOT", root).Replace(c.place)
			r.check(os.MkdirAll(filepath.Dir(debug), 0o755))
			r.tool("objcopy", "--only-keep-debug", "--compress-debug-sections", exe, debug)
			r.tool("objcopy", "--strip-all", "--add-gnu-debuglink="+debug, exe)
			rec, files := r.record(exe), r.files()
			files.debugDir = root
			r.expect(files, rec, gameStacks)

			files.Close()
			r.tool("objcopy", "--only-keep-debug", r.build("gcc -g -Wl,--build-id=0x0909", "game.c"), debug)
			if got := rec.process(files).Resolve(rec.stacks["thread"]); len(got) != 1 || got[0].Line != 0 || got[0].Func != "" {
				t.Errorf("another build's debug file gave %v", got)
			}
		})
	}
}

func TestOnlyWhatIsShownIsRead(t *testing.T) {
	r := newRig(t)
	exe := r.build("gcc -g testdata/plugin.c", "game.c")
	rec, files := r.record(exe), r.files()
	for range 2 {
		r.expect(files, rec, map[string][]string{"interleaved": gameStacks["interleaved"]})
	}
	if len(files.objects) != 1 || len(files.objects[exe]) != 1 {
		t.Fatalf("opened %v, want the program, once", files.objects)
	}
	if units := files.objects[exe][0].dwarf().units; len(units) != 2 || units[0].hasLines || units[0].scopes != nil || !units[1].hasLines {
		t.Error("want the second of two units indexed, and not the first")
	}
}

func TestChangedFile(t *testing.T) {
	r := newRig(t)
	exe, files := r.build("gcc -g", "game.c"), r.files()
	rec := r.record(exe)
	old := rec.process(files)
	old.Resolve(rec.stacks["thread"])

	r.check(os.Rename(r.build("g++ -g", "engine.cpp"), exe))
	rebuilt := r.record(exe)
	running := rebuilt.process(files)
	r.expect(files, rebuilt, engineStacks)
	if got := old.Resolve(rec.stacks["noreturn"]); len(got) != 3 || got[0].Frame != r.marked("quit") {
		t.Errorf("the process of the replaced file gave %v", got)
	}

	unresolved := func(what string, p *Process, stack []uint64) {
		t.Helper()
		if got := p.Resolve(stack); len(got) == 0 || got[0].Line != 0 || !strings.HasPrefix(got[0].File, exe+"+0x") {
			t.Errorf("%s: got %v", what, got)
		}
	}
	r.check(os.Truncate(exe, 0))
	unresolved("cut short while open", running, []uint64{rebuilt.stacks["own"][1] - 1})
	unresolved("empty", rec.process(files), rec.stacks["thread"])
	r.check(os.Remove(exe))
	unresolved("deleted", rec.process(files), rec.stacks["thread"])
	r.check(syscall.Mkfifo(exe, 0o600))
	unresolved("a pipe", rec.process(files), rec.stacks["thread"])
	files.Close()
	unresolved("after Close", old, rec.stacks["inlined"])
}

func TestDamagedFile(t *testing.T) {
	r := newRig(t)
	exe := r.build("g++ -gdwarf-5 -O2", "engine.cpp")
	rec := r.record(exe)
	whole, err := os.ReadFile(exe)
	r.check(err)
	file, err := elf.Open(exe)
	r.check(err)
	sections := file.Sections
	r.check(file.Close())

	out, err := os.OpenFile(exe, os.O_WRONLY, 0)
	r.check(err)
	defer out.Close()
	write := func(at uint64, data []byte) {
		_, err := out.WriteAt(data, int64(at))
		r.check(err)
	}
	try := func(at uint64, junk []byte) {
		write(at, junk)
		defer write(at, whole[at:][:len(junk)])
		var files Files
		defer files.Close()
		if got := rec.process(&files).Resolve(rec.stacks["binding"]); len(got) == 0 || got[0].File == "" {
			t.Fatalf("with %x at %#x: got %v", junk, at, got)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range sections {
		if !strings.HasPrefix(s.Name, ".debug") && !strings.HasSuffix(s.Name, "tab") {
			continue
		}
		try(s.Offset+s.Size-8, slices.Repeat([]byte{0x80}, 8)) // a number that never ends
		for at := range min(s.Size, 64) {
			try(s.Offset+at, binary.AppendUvarint(nil, 1<<40)) // a count that no memory could hold
			try(s.Offset+random.Uint64N(s.Size), []byte{byte(random.Uint32())})
		}
	}
	for at := range uint64(64) {
		try(at, []byte{0xff})
	}
}

func TestSplitDebugInformation(t *testing.T) {
	r := newRig(t)
	// In one section, ranges count from the unit's first address.
	const flags = " -O2 -gsplit-dwarf -fno-toplevel-reorder -fno-reorder-functions -fno-reorder-blocks-and-partition testdata/plugin.c"
	r.expect(r.files(), r.record(r.build("gcc -gdwarf-5"+flags, "game.c")), gameStacks)
	exe := r.build("gcc -gdwarf-4"+flags, "game.c")
	rec, dwo := r.record(exe), exe+"-game.dwo"
	r.expect(r.files(), rec, gameStacks)

	r.tool("dwp", "-o", exe+".dwp", exe+"-plugin.dwo", dwo)
	r.check(os.Rename(r.build("gcc -gdwarf-4 -gsplit-dwarf testdata/plugin.c", "game.c")+"-game.dwo", dwo))
	r.expect(r.files(), rec, gameStacks)

	r.check(os.Remove(exe + ".dwp"))
	if got := funcsOf(rec.process(r.files()).Resolve(rec.stacks["inlined"])); !slices.Equal(got, []string{"outer", "main"}) {
		t.Errorf("with another build's .dwo: got %q", got)
	}
}
