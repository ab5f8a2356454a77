package symbols

import (
	"bytes"
	"encoding/binary"
)

// The forms in which a line table's header may describe a directory.
const (
	formString   = 0x08
	formStrp     = 0x0e
	formLineStrp = 0x1f
)

// countsFit reports whether a line table has room for the directories and files
// that its header counts. For version 5, debug/dwarf allocates by those counts
// unchecked, and running out of memory cannot be recovered from. A header that
// is cut short panics, so the caller must be guarded.
func countsFit(table []byte, order binary.ByteOrder) bool {
	take := func(n int) []byte {
		taken := table[:n]
		table = table[n:]
		return taken
	}
	number := func() uint64 {
		value, n := binary.Uvarint(table)
		if n <= 0 {
			table = nil
			return 1 // too many for what is left
		}
		take(n)
		return value
	}
	forms := func() []uint64 {
		forms := make([]uint64, take(1)[0])
		for i := range forms {
			number() // what the field means
			forms[i] = number()
		}
		return forms
	}

	offsetSize := 4
	if order.Uint32(take(4)) == 1<<32-1 {
		offsetSize = len(take(8))
	}
	if order.Uint16(take(2)) < 5 {
		return true
	}
	take(2 + offsetSize + 5)        // the sizes of addresses and of the header, and how lines are encoded
	take(max(int(take(1)[0])-1, 0)) // the lengths of opcodes

	fields, dirs := forms(), number()
	if dirs > uint64(len(table)) {
		return false
	}
	for range dirs {
		for _, form := range fields {
			switch form {
			case formString:
				take(bytes.IndexByte(table, 0) + 1)
			case formStrp, formLineStrp:
				take(offsetSize)
			default:
				return false
			}
		}
	}
	forms()
	return number() <= uint64(len(table))
}
