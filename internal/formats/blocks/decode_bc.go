package blocks

// decodeBC1 decodes the colours of BC1, BC2 and BC3. Only in BC1 does the order of the
// endpoints choose between four colours, and three with black.
func decodeBC1(tile, src []byte, ordered bool, black uint32) {
	first, second := int(le.Uint16(src)), int(le.Uint16(src[2:]))
	r0, g0, b0 := Expand(first>>11, 5, 8), Expand(first>>5&63, 6, 8), Expand(first&31, 5, 8)
	r1, g1, b1 := Expand(second>>11, 5, 8), Expand(second>>5&63, 6, 8), Expand(second&31, 5, 8)
	palette := [4]uint32{opaque(r0, g0, b0), opaque(r1, g1, b1)}
	if ordered && first <= second {
		palette[2], palette[3] = opaque((r0+r1+1)/2, (g0+g1+1)/2, (b0+b1+1)/2), black
	} else {
		palette[2] = opaque((2*r0+r1+1)/3, (2*g0+g1+1)/3, (2*b0+b1+1)/3)
		palette[3] = opaque((r0+2*r1+1)/3, (g0+2*g1+1)/3, (b0+2*b1+1)/3)
	}
	indices := le.Uint32(src[4:])
	for i := range 16 {
		le.PutUint32(tile[4*i:], palette[indices>>(2*i)&3])
	}
}

func decodeBC2(tile, src []byte) {
	decodeBC1(tile, src[8:], false, 0)
	alphas := le.Uint64(src)
	for i := range 16 {
		tile[4*i+3] = byte(alphas>>(4*i)&15) * 17
	}
}

// bc4Unit is what BC4's values are multiplied by, so that both fifths and sevenths are whole.
const bc4Unit = 5 * 7

// bc4Values returns the eight values of a block, in a channel that runs from least to most.
func bc4Values(first, second, least, most int) [8]int {
	a, b := max(first, least), max(second, least)
	values := [8]int{a * bc4Unit, b * bc4Unit, 6: least * bc4Unit, most * bc4Unit}
	steps, step := 5, 7
	if first > second {
		steps, step = 7, 5
	}
	for i := 1; i < steps; i++ {
		values[i+1] = (a*(steps-i) + b*i) * step
	}
	return values
}

// decodeBC4 fills the first channel of a tile of RGBA8.
func decodeBC4(tile, src []byte) {
	values, indices := bc4Values(int(src[0]), int(src[1]), 0, 255), le.Uint64(src)>>16
	for i := range 16 {
		tile[4*i] = byte((values[indices>>(3*i)&7] + bc4Unit/2) / bc4Unit)
	}
}

// decodeSignedBC4 fills the first channel of a tile of RGBA16F.
func decodeSignedBC4(tile, src []byte) {
	values, indices := bc4Values(int(int8(src[0])), int(int8(src[1])), -127, 127), le.Uint64(src)>>16
	for i := range 16 {
		le.PutUint16(tile[8*i:], halfOf(values[indices>>(3*i)&7], 127*bc4Unit))
	}
}
