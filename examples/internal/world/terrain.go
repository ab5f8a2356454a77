package world

import (
	"encoding/binary"
	"io"
	"math"
)

// The land is a sum of waves along four directions, each with this period in
// steps. A tile is tileSteps across, whatever its size in texels.
const (
	period    = 1 << 16
	tileSteps = 1 << 12
)

var waves, palette = makeWaves(), makePalette()

// makeWaves returns octaves of sines. One value from each direction sum to less than len(palette).
func makeWaves() *[4][period]uint16 {
	var w [4][period]uint16
	for direction := range w {
		for i := range w[direction] {
			sum, cycles, height := 512.0, float64(5+2*direction), 200.0
			for range 7 {
				sum += height * math.Sin(2*math.Pi*cycles*float64(i)/period+cycles)
				cycles, height = math.Floor(cycles*2.3), height*0.52
			}
			w[direction][i] = uint16(sum)
		}
	}
	return &w
}

// makePalette colours heights from water to snow, with contour lines as fine detail.
func makePalette() *[4096]uint32 {
	bands := []struct {
		below int
		rgb   [3]int
	}{{1600, [3]int{40, 80, 140}}, {1750, [3]int{70, 125, 175}}, {1830, [3]int{205, 190, 140}}, {2150, [3]int{105, 150, 75}},
		{2400, [3]int{55, 105, 60}}, {2600, [3]int{130, 120, 110}}, {4096, [3]int{235, 235, 240}}}
	var p [4096]uint32
	for height := range p {
		if height == bands[0].below {
			bands = bands[1:]
		}
		for channel, value := range bands[0].rgb {
			p[height] |= uint32(value*(256-height%64)/256) << (8 * channel)
		}
		p[height] |= 0xff << 24
	}
	return &p
}

// terrain is the resmgr.Source of one tile: every level of an RGBA texture, computed when it is read.
type terrain struct{ lane, row, side int }

// chainSize returns the bytes in all levels of a tile.
func chainSize(side int) uint64 { return 4 * (4*uint64(side)*uint64(side) - 1) / 3 }

func (t terrain) ReadAt(p []byte, offset int64) (n int, err error) {
	var line [4 * largestSide]byte
	for side := t.side; side > 0; side /= 2 {
		pitch := int64(4 * side)
		for ; offset < pitch*int64(side) && n < len(p); offset += pitch - offset%pitch {
			t.paint(line[:pitch], int(offset/pitch))
			n += copy(p[n:], line[offset%pitch:pitch])
		}
		if n == len(p) {
			return n, nil
		}
		offset -= pitch * int64(side)
	}
	return n, io.EOF
}

// paint fills line y of the level that is as wide as the line.
func (t terrain) paint(line []byte, y int) {
	step := tileSteps / (len(line) / 4)
	down := t.row*tileSteps + y*step + step/2
	// The drift keeps the land from repeating with the waves.
	u, v := uint16(t.lane*tileSteps+step/2+down/61), uint16(down)
	w, colors := waves, palette
	for along := w[0][v]; len(line) >= 4; line, u = line[4:], u+uint16(step) {
		binary.LittleEndian.PutUint32(line, colors[(along+w[1][u]+w[2][u+v]+w[3][u-v])%4096])
	}
}
