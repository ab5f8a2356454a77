package demo

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
)

// pattern returns RGBA8 texels for a square image of one or more faces: bricks
// with grain, in a tint that makes each seed's content distinct.
func pattern(side, faces int, seed uint64) []byte {
	rng := rand.New(rand.NewPCG(seed, 0))
	tint := rng.Uint32() & 0x7f7f7f
	texels := make([]byte, 0, 4*side*side*faces)
	for y := range side * faces {
		for x := range side {
			shade := rng.Uint32() & 0x1f
			if y%32 > 1 && (x+y&32)%64 > 1 {
				shade += 0x60
			}
			texels = binary.LittleEndian.AppendUint32(texels, 0xff000000|(tint+shade*0x010101))
		}
	}
	return texels
}

// grid returns a rolling surface of side×side vertices, each a position and a
// texture coordinate, and its triangles as 32-bit indices.
func grid(side int) (vertices, indices []byte) {
	for z := range side {
		for x := range side {
			u, v := float64(x)/float64(side-1), float64(z)/float64(side-1)
			for _, f := range [...]float64{u, math.Sin(9*u) * math.Cos(7*v) / 8, v, u, v} {
				vertices = binary.LittleEndian.AppendUint32(vertices, math.Float32bits(float32(f)))
			}
			if x == 0 || z == 0 {
				continue
			}
			i := z*side + x
			for _, corner := range [...]int{i - side - 1, i - 1, i, i - side - 1, i, i - side} {
				indices = binary.LittleEndian.AppendUint32(indices, uint32(corner))
			}
		}
	}
	return vertices, indices
}
