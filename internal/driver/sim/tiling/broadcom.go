package tiling

import (
	"math/bits"

	"github.com/resmgr/resmgr/internal/driver"
)

// BroadcomV3D is the Raspberry Pi 4's VideoCore VI, as v3dv lays it out.
var BroadcomV3D = &Family{Name: "broadcom-v3d", Texture: bounded(v3dTexture), Buffer: v3dBuffer, AllocationUnit: v3dPage}

// A microtile is 64 bytes of texels. Four make a square block of the Unified Image Format (UIF),
// which stores blocks in columns that are four blocks wide.
const (
	microtileBytes = 64
	uifColumn      = 4
	v3dPage        = 4 << 10
	uifPageRows    = v3dPage / (uifColumn * 4 * microtileBytes) // rows of a column in one page
	uifBankRows    = 8 * uifPageRows                            // rows after which the memory's eight banks repeat
	uifApart       = uifPageRows * 3 / 2
)

func v3dBuffer(bytes uint64, _ driver.Usage) Size {
	return Size{Bytes: roundUp(bytes, 256), Align: 256}
}

// v3dTexture stores the levels of a layer from the smallest to the largest, which starts on a page.
func v3dTexture(s driver.Spec) Size {
	_, _, block := s.Format.Block()
	element := powerOfTwoAbove(uint64(block))
	var smaller uint64
	for l := 1; l < int(s.Levels); l++ {
		across, down, deep := v3dLevel(&s, l)
		across, down = v3dPad(across, down, element, false)
		bytes := across * down * deep * element
		// A level 1 that is large enough to swap banks takes whole pages, so that the smaller levels end on one.
		if wide, high := microtile(element); l == 1 && across > 2*wide*uifColumn && down > 2*high*(uifBankRows-uifApart) {
			bytes = roundUp(bytes, v3dPage)
		}
		smaller += bytes
	}
	across, down, deep := v3dLevel(&s, 0)
	samplesAcross, samplesDown := sampleSpread(s.Samples)
	across, down = v3dPad(across*samplesAcross, down*samplesDown, element, s.Samples > 1)
	layer := roundUp(smaller, v3dPage) + across*down*deep*element
	return Size{Bytes: layer * uint64(s.Layers), Align: v3dPage}
}

// v3dLevel measures a level as the sampler does: from level 2 on, it halves a level 1 that is padded to powers of two.
func v3dLevel(s *driver.Spec, level int) (across, down, deep uint64) {
	across, down, deep = levelElements(s, min(level, 1))
	halve := func(n uint64) uint64 { return max(powerOfTwoAbove(n)>>(level-1), 1) }
	if level >= 1 {
		deep = halve(deep)
	}
	if level >= 2 {
		across, down = halve(across), halve(down)
	}
	return across, down, deep
}

// microtile returns the sides of one in elements. It is square, or twice as wide as it is high.
func microtile(element uint64) (wide, high uint64) {
	high = 1 << ((bits.Len64(microtileBytes/element) - 1) / 2)
	return microtileBytes / element / high, high
}

// v3dPad pads the sides of a level. One too thin or too narrow for a column has a plainer layout.
func v3dPad(across, down, element uint64, onlyUIF bool) (paddedAcross, paddedDown uint64) {
	tileWide, tileHigh := microtile(element)
	wide, high := 2*tileWide, 2*tileHigh
	switch {
	case !onlyUIF && (across <= tileWide || down <= tileHigh):
		return roundUp(across, tileWide), roundUp(down, tileHigh)
	case !onlyUIF && across <= 2*wide:
		return roundUp(across, wide), roundUp(down, high)
	}
	return roundUp(across, uifColumn*wide), uifRows(roundUp(down, high)/high) * high
}

// uifRows pads the height of a column so that neighbouring columns lie a page and a half apart in the
// banks. One that ends near a whole round of the banks is padded to it, as the hardware then swaps banks itself.
func uifRows(rows uint64) uint64 {
	switch past := rows % uifBankRows; {
	case past > uifBankRows-uifApart:
		return rows - past + uifBankRows
	case past > 0 && past < uifApart && rows > uifBankRows:
		return rows - past + uifApart
	}
	return rows
}
