package uastc

import (
	"math/bits"
	"sync"

	"github.com/resmgr/resmgr/internal/formats/blocks"
)

// mode is the layout of a block.
type mode struct {
	// code is what the block starts with, and codeBits its length.
	code, codeBits uint
	// channels is 3 for RGB, 4 for RGBA, 2 for grey and alpha, and 0 for a block
	// of one colour.
	channels, subsets, planes uint
	// An endpoint's value is a digit in base 1, 3 or 5, above valueBits bits.
	base, valueBits uint
	weightBits      uint
	// astc is ASTC's block mode, and bc7 BC7's mode.
	astc, bc7 uint
	rows      []patternRow

	// The rest follows from the above.

	// Where fields start. A block with no bias has a biasAt of 0.
	etcAt, biasAt, eacAt, choiceAt, digitsAt, valuesAt, weightsAt uint
	// patternMask or planeMask covers the field at choiceAt, if there is one.
	patternMask, planeMask uint64
	// digitsMask covers all the digits, and weightsMask the first 64 bits of weights.
	digitsMask, weightsMask uint64
	patterns                []pattern
	digits                  *digitCode
	// values maps an endpoint's value to 0..255, and weights a weight to 0..64.
	values  [256]uint8
	weights [32]uint8
}

// allModes returns the modes in the specification's order.
func allModes() []mode {
	row := func(code, codeBits, channels, subsets, planes, base, valueBits, weightBits, astc, bc7 uint, rows []patternRow) mode {
		return mode{code: code, codeBits: codeBits, channels: channels, subsets: subsets, planes: planes,
			base: base, valueBits: valueBits, weightBits: weightBits, astc: astc, bc7: bc7, rows: rows}
	}
	return []mode{
		0:  row(0x01, 4, 3, 1, 1, 3, 6, 4, 578, 6, oneSubset),
		1:  row(0x35, 6, 3, 1, 1, 1, 8, 2, 66, 3, oneOfTwoSubsets),
		2:  row(0x1d, 5, 3, 2, 1, 1, 4, 3, 83, 1, twoSubsets),
		3:  row(0x03, 5, 3, 3, 1, 3, 2, 2, 66, 2, threeSubsets),
		4:  row(0x13, 5, 3, 2, 1, 5, 3, 2, 66, 3, twoSubsets),
		5:  row(0x0b, 5, 3, 1, 1, 1, 8, 3, 83, 6, oneSubset),
		6:  row(0x1b, 5, 3, 1, 2, 5, 5, 2, 1090, 5, oneSubset),
		7:  row(0x07, 5, 3, 2, 1, 5, 3, 2, 66, 2, twoOfThreeSubsets),
		8:  {code: 0x17, codeBits: 5},
		9:  row(0x0f, 5, 4, 2, 1, 1, 4, 2, 66, 7, twoSubsets),
		10: row(0x02, 3, 4, 1, 1, 3, 4, 4, 578, 6, oneSubset),
		11: row(0x00, 2, 4, 1, 2, 3, 4, 2, 1090, 5, oneSubset),
		12: row(0x06, 3, 4, 1, 1, 3, 6, 3, 83, 6, oneSubset),
		13: row(0x1f, 5, 4, 1, 2, 1, 8, 1, 1089, 5, oneSubset),
		14: row(0x0d, 5, 4, 1, 1, 1, 8, 2, 66, 6, oneSubset),
		15: row(0x05, 7, 2, 1, 1, 1, 8, 4, 578, 6, oneSubset),
		16: row(0x15, 6, 2, 2, 1, 1, 8, 2, 66, 7, twoSubsets),
		17: row(0x25, 6, 2, 1, 2, 1, 8, 2, 1090, 5, oneSubset),
		18: row(0x09, 4, 3, 1, 1, 1, 5, 5, 595, 6, oneSubset),
	}
}

// modesByCode finds a mode by a block's first seven bits. The reserved one is nil.
var modesByCode = sync.OnceValue(func() *[128]*mode {
	var byCode [128]*mode
	digits := [...]*digitCode{3: newDigitCode(3, 8, 2, 2, 1, 2, 1), 5: newDigitCode(5, 7, 3, 2, 2)}
	modes := allModes()
	for i := range modes {
		m := &modes[i]
		if m.channels != 0 {
			m.digits = digits[m.base]
			m.layOut()
			m.fillTables()
		}
		for code := m.code; code < 128; code += 1 << m.codeBits {
			byCode[code] = m
		}
	}
	return &byCode
})

func (m *mode) layOut() {
	// The modes with the shortest codes lack the second BC1 hint and the bias.
	m.etcAt = m.codeBits + 1
	m.eacAt = m.etcAt + 8
	if m.codeBits > 3 {
		m.etcAt++
		m.biasAt = m.etcAt + 8
		m.eacAt = m.biasAt + 5
	}
	m.choiceAt = m.eacAt
	if m.channels != 3 {
		m.choiceAt += 8
	}
	m.patternMask = 1<<bits.Len(uint(len(m.rows)-1)) - 1
	if m.planes == 2 && m.channels != 2 {
		m.planeMask = 3
	}
	m.digitsAt = m.choiceAt + uint(bits.Len64(m.patternMask|m.planeMask))
	count := 2 * m.channels * m.subsets
	m.valuesAt = m.digitsAt
	if d := m.digits; d != nil {
		m.valuesAt += (count*d.bits + d.group - 1) / d.group
	}
	m.weightsAt = m.valuesAt + count*m.valueBits
	m.digitsMask = 1<<(m.valuesAt-m.digitsAt) - 1
	m.weightsMask = 1<<(16*m.weightBits*m.planes) - 1
}

func (m *mode) fillTables() {
	for _, row := range m.rows {
		m.patterns = append(m.patterns, row.expand(m))
	}
	for v := range m.base << m.valueBits {
		m.values[v] = blocks.ASTCColour(int(m.base), int(m.valueBits), int(v))
	}
	for w := range 1 << m.weightBits {
		wide := blocks.Expand(w, int(m.weightBits), 6)
		m.weights[w] = uint8(wide + wide>>5)
	}
}
