package symbols

import (
	"bytes"
	"encoding/binary"
	"sort"
)

// goInlines reads from Go's line table what debug/gosym does not: which calls were inlined. `go run`
// leaves out the DWARF, and without these a binding's line would pass for its caller's.
// A damaged table makes its methods panic, so the caller must be guarded.
type goInlines struct {
	order                binary.ByteOrder
	text                 uint64
	quantum              uint64 // the unit of steps between addresses
	count                int    // of functions
	names, values, funcs []byte
	data                 []byte // where the offsets of functions' data count from
}

// readGoInlines returns nil for a program built before Go 1.26, which does not mark where its tables are.
func readGoInlines(file *elfFile) *goInlines {
	const (
		magic  = 0xfffffff1
		goFunc = 40 // runtime.moduledata.gofunc
	)
	table, order := file.bytesAt(file.pointer(".go.module", 0)), file.ByteOrder
	if table == nil || order.Uint32(table) != magic {
		return nil
	}
	header := func(n int) uint64 { return order.Uint64(table[8*n:]) } // of runtime.pcHeader
	return &goInlines{
		order: order, text: goText(file, ""), quantum: uint64(table[6]), count: int(header(1)),
		names: table[header(4):], values: table[header(7):], funcs: table[header(8):], data: file.bytesAt(file.pointer(".go.module", goFunc)),
	}
}

func (g *goInlines) word(data []byte, n int) uint32 { return g.order.Uint32(data[4*n:]) }

// inlinedAt names the innermost function that is inlined at addr, and gives an address that stands for the call of it.
func (g *goInlines) inlinedAt(addr uint64) (name string, call uint64, ok bool) {
	const (
		tables, lastByte, fixed = 7, 43, 11 // in runtime._func: the word that counts its tables, the byte that counts its data, and its words
		indexTable, treeData    = 2, 3      // PCDATA_InlTreeIndex and FUNCDATA_InlTree
		callSize                = 16        // of runtime.inlinedCall
	)
	i := sort.Search(g.count, func(i int) bool { return g.text+uint64(g.word(g.funcs, 2*i)) > addr }) - 1
	fn := g.funcs[g.word(g.funcs, 2*i+1):]
	entry, n := g.text+uint64(g.word(fn, 0)), int(g.word(fn, tables))
	if n <= indexTable || fn[lastByte] <= treeData {
		return "", 0, false
	}
	index := g.valueAt(g.word(fn, fixed+indexTable), addr-entry)
	if index < 0 {
		return "", 0, false
	}
	inlined := g.data[g.word(fn, fixed+n+treeData):][callSize*index:]
	text, _, _ := bytes.Cut(g.names[g.word(inlined, 1):], []byte{0})
	return string(text), entry + uint64(g.word(inlined, 2)), true
}

// valueAt looks up an offset into a function, in a table of changes to a value and the lengths for which they hold. It gives -1 for none.
func (g *goInlines) valueAt(table uint32, offset uint64) int64 {
	if table == 0 {
		return -1
	}
	r := bytes.NewReader(g.values[table:])
	for value, end := int64(-1), uint64(0); ; {
		change, _ := binary.ReadVarint(r)
		length, err := binary.ReadUvarint(r)
		if err != nil || change == 0 && end > 0 {
			return -1
		}
		if value, end = value+change, end+length*g.quantum; offset < end {
			return value
		}
	}
}
