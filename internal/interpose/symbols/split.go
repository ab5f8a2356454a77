package symbols

import (
	"cmp"
	"debug/dwarf"
	"path"
	"strings"
)

// With -gsplit-dwarf a unit in the program is a skeleton, which has its addresses and lines. The functions,
// and so what was inlined where, are in a .dwo file beside the object file or in a .dwp beside the program.

// splitUnit is the sections that describe one such unit.
type splitUnit struct{ info, abbrev, strOffsets, rnglists, str []byte }

// Sizes in DWARF 5 with 32-bit offsets. Those of 64 bits are not read.
const (
	idSize           = 8 // of what a unit shares with its skeleton, at the end of its header
	strOffsetsHeader = 8
	rnglistsHeader   = 12
)

// In DWARF 4 the same is done by GNU's extensions.
const (
	attrGNUDwoName    = 0x2130
	attrGNUDwoID      = 0x2131
	attrGNURangesBase = 0x2132
	attrGNUAddrBase   = 0x2133
)

// standardForms turns GNU's forms for the index of an address and of a string into DWARF 5's, which debug/dwarf knows.
var standardForms = strings.NewReplacer("\x81\x3e", "\x9b\x00", "\x82\x3e", "\x9a\x00")

// split returns the other part of a skeleton, as a file of one unit; or nil if u is whole, or that is lost or of another build.
func (d *debugInfo) split(u *unit) *debugInfo {
	if name, ok := cmp.Or(u.root.Val(dwarf.AttrDwoName), u.root.Val(attrGNUDwoName)).(string); ok && !u.hasSplit {
		u.hasSplit = true
		u.split = guarded(func() *debugInfo { return d.readSplit(u, name) })
	}
	return u.split
}

func (d *debugInfo) splitID(u *unit) uint64 {
	if id, ok := u.root.Val(attrGNUDwoID).(int64); ok {
		return uint64(id)
	}
	return d.file.byteOrder().Uint64(d.info[u.root.Offset-idSize:])
}

func (d *debugInfo) readSplit(u *unit, name string) *debugInfo {
	id := d.splitID(u)
	if dir, _ := u.root.Val(dwarf.AttrCompDir).(string); !path.IsAbs(name) {
		name = path.Join(dir, name)
	}
	for _, candidate := range []string{d.file.location() + ".dwp", name, path.Join(path.Dir(d.file.location()), path.Base(name))} {
		file := d.open(candidate)
		if file == nil {
			continue
		}
		if s := guarded(func() *debugInfo { return d.join(u, file.splitUnit(id)) }); s != nil && s.splitID(s.units[0]) == id {
			return s
		}
	}
	return nil
}

// splitUnit returns a .dwo's one unit, or that of a .dwp which has an ID.
func (f *elfFile) splitUnit(id uint64) *splitUnit {
	s := &splitUnit{
		f.section(".debug_info.dwo"), f.section(".debug_abbrev.dwo"), f.section(".debug_str_offsets.dwo"),
		f.section(".debug_rnglists.dwo"), f.section(".debug_str.dwo"),
	}
	if index := f.section(".debug_cu_index"); index != nil {
		f.narrow(s, index, id)
	}
	return s
}

// narrow cuts a package's sections down to one unit's parts, if its index lists that.
func (f *elfFile) narrow(s *splitUnit, index []byte, id uint64) {
	word := func(table []byte, n int) int { return int(f.ByteOrder.Uint32(table[4*n:])) }
	// After the header come the ID in each slot, the row for each slot, the section of each column, and rows of offsets and of sizes.
	columns, rows, slots := word(index, 1), word(index, 2), word(index, 3)
	ids := index[16:]
	rowOf, table := ids[idSize*slots:], ids[(idSize+4)*slots:]
	sections := map[int]*[]byte{1: &s.info, 3: &s.abbrev, 6: &s.strOffsets, 8: &s.rnglists}
	for slot := range slots {
		if f.ByteOrder.Uint64(ids[idSize*slot:]) != id {
			continue
		}
		for column := range columns {
			if section, cell := sections[word(table, column)], word(rowOf, slot)*columns+column; section != nil {
				*section = (*section)[word(table, cell):][:word(table, cell+rows*columns)]
			}
		}
		return
	}
}

// join reads a split unit. It does not say where its tables begin, and debug/dwarf then takes them to begin at 0, so each is cut to fit.
func (d *debugInfo) join(skeleton *unit, s *splitUnit) *debugInfo {
	past := func(section []byte, n int64) []byte { return section[min(n, int64(len(section))):] }
	addrBase, _ := cmp.Or(skeleton.root.Val(dwarf.AttrAddrBase), skeleton.root.Val(attrGNUAddrBase)).(int64)
	rangesBase, _ := skeleton.root.Val(attrGNURangesBase).(int64)
	if skeleton.root.Val(attrGNUDwoID) != nil {
		s.abbrev, s.rnglists = []byte(standardForms.Replace(string(s.abbrev))), nil
	} else {
		s.strOffsets, s.rnglists = past(s.strOffsets, strOffsetsHeader), past(s.rnglists, rnglistsHeader)
	}
	data, err := dwarf.New(s.abbrev, nil, nil, s.info, nil, nil, past(d.oldRanges, rangesBase), s.str)
	if err != nil {
		return nil
	}
	for name, section := range map[string][]byte{".debug_addr": past(d.addrs, addrBase), ".debug_str_offsets": s.strOffsets, ".debug_rnglists": s.rnglists} {
		if data.AddSection(name, section) != nil {
			return nil
		}
	}
	root, err := data.Reader().Next()
	if err != nil || root == nil {
		return nil
	}
	base, _ := skeleton.root.Val(dwarf.AttrLowpc).(uint64)
	return &debugInfo{file: d.file, data: data, info: s.info, units: []*unit{{root: root}}, splitLists: s.rnglists, splitBase: base}
}

// missingBase returns what debug/dwarf has left out of an entry's ranges: those of a split unit
// may count from its skeleton's first address.
func (d *debugInfo) missingBase(e *dwarf.Entry) uint64 {
	const offsetPair = 4 // the kind of range that counts from a base
	switch at := e.Val(dwarf.AttrRanges).(type) {
	case int64: // DWARF 4 has no other kind
		return d.splitBase
	case uint64:
		if at < uint64(len(d.splitLists)) && d.splitLists[at] == offsetPair {
			return d.splitBase
		}
	}
	return 0
}
