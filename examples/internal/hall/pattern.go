package hall

import (
	"io"
	"math"
)

// A design gives the tone and the height, both from 0 to 1, of a point of a surface
// that repeats at 1 in u and v. Grain is noise from 0 to 1 that repeats with it.
type design func(u, v, grain float64) (tone, height float64)

// The designs.
const (
	bricks = iota
	tiles
	planks
	marble
	studs
	ribs
)

var designs = [...]design{
	bricks: func(u, v, grain float64) (float64, float64) {
		x, y := 4*u+math.Floor(10*v)/2, 10*v
		face := min(inset(x)*30, inset(y)*12, 1)
		return face * (0.4 + 0.4*scatter(int(x)%4, int(y)) + 0.2*grain), face * (0.6 + 0.4*grain)
	},
	tiles: func(u, v, grain float64) (float64, float64) {
		x, y := 2*(u+v), 2*(u-v+1)
		return 0.8*float64((int(x)+int(y))%2) + 0.2*veins(u, v, grain), min(inset(x)*30+0.4, inset(y)*30+0.4, 1)
	},
	planks: func(u, v, grain float64) (float64, float64) {
		plank := scatter(int(8*u), 0)
		rings := math.Sin(2*math.Pi*(48*u+4*grain) + 9*plank)
		return 0.2 + 0.6*plank + 0.15*rings, min(inset(8*u)*20, inset(v+plank)*160, 1)
	},
	marble: func(u, v, grain float64) (float64, float64) { return veins(u, v, grain), 1 },
	studs: func(u, v, _ float64) (float64, float64) {
		dome := max(1-9*(math.Pow(0.5-inset(10*u), 2)+math.Pow(0.5-inset(10*v), 2)), 0)
		return min(8*dome, 1), 0.7 + 2*dome
	},
	ribs: func(u, v, _ float64) (float64, float64) {
		wave := math.Sin(2 * math.Pi * (6*u + 6*v))
		return min(max(0.5+6*wave, 0), 1), 2.5 + 1.5*wave
	},
}

// inset is the distance to the nearest whole number.
func inset(x float64) float64 { return math.Abs(x - math.Round(x)) }

func veins(u, v, grain float64) float64 { return math.Sqrt(2 * inset(2*u+v+2.5*grain)) }

// scatter is a hash from 0 to 1.
func scatter(x, y int) float64 {
	h := uint32(x+1)*0x9e3779b1 ^ uint32(y+1)*0x85ebca77
	h = (h ^ h>>15) * 0x2c1b3c6d
	return float64(h>>8) / (1 << 24)
}

// makeGrain returns a square of octaves of smooth noise.
func makeGrain(side int) []float64 {
	grain := make([]float64, side*side)
	for cells, weight := 4, 0.5; cells <= 64; cells, weight = 2*cells, weight/2 {
		for i := range grain {
			x, y := i%side*cells, i/side*cells
			left, top, s, t := x/side, y/side, float64(x%side)/float64(side), float64(y%side)/float64(side)
			s, t = s*s*(3-2*s), t*t*(3-2*t)
			at := func(dx, dy int) float64 { return scatter((left+dx)&(cells-1)+cells, (top+dy)&(cells-1)) }
			grain[i] += weight * mix(mix(at(0, 0), at(1, 0), s), mix(at(0, 1), at(1, 1), s), t)
		}
	}
	return grain
}

func mix(a, b, t float64) float64 { return a + (b-a)*t }

// pattern is a design as every level of two RGBA textures, which all materials of that design recolour.
type pattern struct {
	tones  []byte // the tone, in each channel
	relief []byte // the slopes along u and v, the light that reaches a groove, and the tone
}

func (d design) draw(side int, grain []float64) (p pattern) {
	unorm := func(x float64) byte { return byte(255*min(max(x, 0), 1) + 0.5) }
	tones, heights := make([]byte, side*side), make([]float64, side*side)
	for i := range heights {
		tone, height := d((float64(i%side)+0.5)/float64(side), (float64(i/side)+0.5)/float64(side), grain[i])
		tones[i], heights[i] = unorm(tone), height
	}
	at := func(x, y int) float64 { return heights[y&(side-1)*side+x&(side-1)] }
	steepness := float64(side) / 1000
	for i, tone := range tones {
		x, y := i%side, i/side
		alongU, alongV := steepness*(at(x-1, y)-at(x+1, y)), steepness*(at(x, y-1)-at(x, y+1))
		p.tones = append(p.tones, tone, tone, tone, tone)
		p.relief = append(p.relief, unorm(0.5+alongU), unorm(0.5+alongV), unorm(0.3+heights[i]), tone)
	}
	return pattern{withLevels(p.tones, side), withLevels(p.relief, side)}
}

// withLevels appends the smaller levels to a square of RGBA texels.
func withLevels(chain []byte, side int) []byte {
	for ; side > 1; side /= 2 {
		level, pitch := chain[len(chain)-4*side*side:], 4*side
		for i := range side * side {
			at := i/(2*side)*2*pitch + i%(2*side)/4*8 + i%4
			chain = append(chain, byte((int(level[at])+int(level[at+4])+int(level[at+pitch])+int(level[at+pitch+4])+2)/4))
		}
	}
	return chain
}

// recoloured is the resmgr.Source of one texture: a pattern's, with each channel put through a table.
type recoloured struct {
	texels []byte
	tables [4][256]byte
}

// recolour maps each channel from 0 to one value, and from 255 to another.
func recolour(texels []byte, from, to [4]float64) *recoloured {
	r := &recoloured{texels: texels}
	for channel := range r.tables {
		for i := range r.tables[channel] {
			r.tables[channel][i] = byte(255*mix(from[channel], to[channel], float64(i)/255) + 0.5)
		}
	}
	return r
}

func (r *recoloured) ReadAt(p []byte, offset int64) (int, error) {
	n := copy(p, r.texels[min(offset, int64(len(r.texels))):])
	for i, value := range p[:n] {
		p[i] = r.tables[(int(offset)+i)&3][value]
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}
