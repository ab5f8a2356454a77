package symbols

import (
	"debug/dwarf"
	"encoding/binary"
	"slices"

	"github.com/resmgr/resmgr/report"
)

// container is a file that may hold DWARF: an ELF file, or a PE file of Windows.
type container interface {
	section(name string) []byte
	isCode(addr uint64) bool
	byteOrder() binary.ByteOrder
	location() string
}

// debugInfo is a file's DWARF. Only the first entry of each unit is read
// before an address falls in that unit.
type debugInfo struct {
	file   container
	data   *dwarf.Data
	lines  []byte  // the section of line tables
	units  []*unit // by offset
	byAddr spans[*unit]

	// For reading the units of -gsplit-dwarf.
	open                   func(path string) *elfFile
	info, addrs, oldRanges []byte

	// If this is one of those: its lists of ranges, and the first address of its skeleton.
	splitLists []byte
	splitBase  uint64
}

// readDebugInfo returns nil if the file has none. Unlike elf.File.DWARF it
// copies no section, and leaves out those that describe variables and macros.
func readDebugInfo(file container, open func(path string) *elfFile) *debugInfo {
	section := func(name string) []byte {
		if data := file.section(".debug_" + name); data != nil {
			return data
		}
		return file.section(".zdebug_" + name)
	}
	lines, info, oldRanges := section("line"), section("info"), section("ranges")
	data, err := dwarf.New(section("abbrev"), nil, nil, info, lines, nil, oldRanges, section("str"))
	if err != nil {
		return nil
	}
	for _, name := range []string{"addr", "line_str", "str_offsets", "rnglists"} {
		if err := data.AddSection(".debug_"+name, section(name)); err != nil {
			return nil
		}
	}
	d := &debugInfo{file: file, data: data, lines: lines, open: open, info: info, addrs: section("addr"), oldRanges: oldRanges}
	// At a number that never ends the reader gives null entries for ever.
	const maxPadding = 1 << 12
	for r, padding := data.Reader(), 0; padding < maxPadding; r.SkipChildren() {
		e, err := r.Next()
		if err != nil || e == nil {
			break
		}
		if e.Tag == 0 {
			padding++
			continue
		}
		padding = 0
		u := &unit{root: e}
		d.units = append(d.units, u)
		for _, code := range d.ranges(e) {
			d.byAddr.add(code[0], code[1], u)
		}
	}
	d.byAddr.sort()
	return d
}

// ranges returns the code of an entry. What the linker has discarded is still
// described, at or near address 0, and could cover code that was kept.
func (d *debugInfo) ranges(e *dwarf.Entry) [][2]uint64 {
	ranges, _ := d.data.Ranges(e)
	for i, base := 0, d.missingBase(e); i < len(ranges); i++ {
		ranges[i] = [2]uint64{base + ranges[i][0], base + ranges[i][1]}
	}
	return slices.DeleteFunc(ranges, func(r [2]uint64) bool { return !d.file.isCode(r[0]) })
}

// frames returns the calls at addr, innermost first, or nil.
func (d *debugInfo) frames(addr uint64) []report.Frame {
	u, ok := d.byAddr.find(addr)
	if !ok {
		return nil
	}
	d.readLines(u)
	withFuncs := u
	if split := d.split(u); split != nil {
		d, withFuncs = split, split.units[0]
	}
	d.readFuncs(withFuncs)
	at, _ := u.lines.find(addr)
	frame := report.Frame{File: u.path(at.file), Line: at.line}
	fn, ok := withFuncs.funcs.find(addr)
	if !ok {
		return []report.Frame{frame}
	}
	var frames []report.Frame
	for _, e := range slices.Backward(d.inlined(fn, addr)) {
		frame.Func = d.funcName(e)
		frames = append(frames, frame)
		// An inlined function's entry says where its caller stands.
		line, _ := e.Val(dwarf.AttrCallLine).(int64)
		frame = report.Frame{Line: int(line)}
		if i, ok := e.Val(dwarf.AttrCallFile).(int64); ok && i >= 0 && i < int64(len(u.files)) {
			frame.File = u.path(u.files[i])
		}
	}
	return frames
}

// inlined returns the function at fn, then those inlined at addr, outermost first.
func (d *debugInfo) inlined(fn dwarf.Offset, addr uint64) []*dwarf.Entry {
	r := d.data.Reader()
	r.Seek(fn)
	var chain []*dwarf.Entry
	// depth counts from the last entry of the chain.
	for depth := 0; ; {
		e, err := r.Next()
		if err != nil || e == nil {
			return chain
		}
		switch {
		case e.Tag == 0:
			if depth--; depth < 0 {
				return chain
			}
		case chain == nil, e.Tag == dwarf.TagInlinedSubroutine && d.covers(e, addr):
			chain, depth = append(chain, e), 0
			if !e.Children {
				return chain
			}
		case e.Children:
			depth++
		}
	}
}

func (d *debugInfo) covers(e *dwarf.Entry, addr uint64) bool {
	return slices.ContainsFunc(d.ranges(e), func(r [2]uint64) bool { return r[0] <= addr && addr < r[1] })
}
