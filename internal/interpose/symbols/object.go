package symbols

import (
	"debug/elf"
	"debug/gosym"
	"io/fs"
	"strings"
	"sync"

	"github.com/resmgr/resmgr/report"
)

// object is what one file says of its addresses. The zero value says nothing.
type object struct {
	info    fs.FileInfo
	buildID string
	cache   map[uint64][]report.Frame // nil if the file could not be read
	base    uint64                    // what the file's tables add to an address; 0 for ELF
	dwarf   func() *debugInfo
	other   func(addr uint64) []report.Frame // for what has no DWARF: Go's line table, or a PDB
	symbols func() spans[string]
}

func (o *object) read(files *Files, file, debug *elfFile) {
	o.cache = map[uint64][]report.Frame{}
	o.buildID = guarded(file.buildID)
	o.dwarf = lazy(func() *debugInfo { return readDebugInfo(debug, files.openShared) })
	golang := lazy(func() *gosym.Table { return readGoTable(file) })
	inlines := lazy(func() *goInlines { return readGoInlines(file) })
	o.other = func(addr uint64) []report.Frame { return goFrames(golang(), inlines(), addr) }
	o.symbols = lazy(func() spans[string] { return readSymbols(file, debug) })
}

func lazy[T any](read func() T) func() T {
	return sync.OnceValue(func() T { return guarded(read) })
}

// frames returns the calls at addr, innermost first: at least one, with what is unknown left empty.
func (o *object) frames(addr uint64) []report.Frame {
	if o.cache == nil {
		return []report.Frame{{}}
	}
	frames, ok := o.cache[addr]
	if !ok {
		frames = o.lookUp(o.base + addr)
		o.cache[addr] = frames
	}
	return frames
}

func (o *object) lookUp(addr uint64) []report.Frame {
	var frames []report.Frame
	if info := o.dwarf(); info != nil {
		frames = guarded(func() []report.Frame { return info.frames(addr) })
	}
	if frames == nil {
		frames = guarded(func() []report.Frame { return o.other(addr) })
	}
	if frames == nil {
		frames = []report.Frame{{}}
	}
	// Debug information that is only meant for lines gives no name, or none of its scopes.
	if outer := &frames[len(frames)-1]; !strings.ContainsAny(outer.Func, ":.") {
		symbol, _ := o.symbols().find(addr)
		if name := symbolName(symbol); outer.Func == "" || strings.HasSuffix(name, "::"+outer.Func) {
			outer.Func = name
		}
	}
	return frames
}

// readSymbols takes the functions from the fullest table that there is.
func readSymbols(file, debug *elfFile) spans[string] {
	var all []elf.Symbol
	for _, read := range []func() ([]elf.Symbol, error){file.Symbols, debug.Symbols, file.DynamicSymbols} {
		if all, _ = read(); len(all) > 0 {
			break
		}
	}
	var funcs spans[string]
	// Of aliases the last added is found. Those that the file exports come last in it.
	for _, s := range all {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Section != elf.SHN_UNDEF {
			funcs.add(s.Value, s.Value+s.Size, s.Name)
		}
	}
	funcs.sort()
	return funcs
}
