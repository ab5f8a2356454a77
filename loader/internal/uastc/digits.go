package uastc

import "github.com/resmgr/resmgr/internal/formats/blocks"

// digitCode says how groups of base-3 or base-5 digits are stored. UASTC stores
// a group as a plain number. ASTC gives it a code of the same length, and puts
// a piece of that after each value.
type digitCode struct {
	// A group has this many digits, in this many bits.
	group, bits uint
	// split turns a group's number into its digits, three bits each.
	split [256]uint16
	// astc has the code of each number, and pieces the lengths it is cut into.
	astc   [256]uint8
	pieces [5]uint
}

func newDigitCode(base, bits uint, pieces ...uint) *digitCode {
	d := &digitCode{group: uint(len(pieces)), bits: bits, astc: *blocks.ASTCPacking(int(base))}
	copy(d.pieces[:], pieces)
	for number := range uint(1) << bits {
		for k, rest := 0, number; k < len(pieces); k, rest = k+1, rest/base {
			d.split[number] |= uint16(rest % base << (3 * k))
		}
	}
	if base == 5 {
		// Three fours are the exception in other transcoders, whose bytes these should equal.
		d.astc[124] = 31
	}
	return d
}
