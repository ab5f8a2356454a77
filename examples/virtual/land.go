//go:build cgo

package main

import (
	"math"

	"github.com/resmgr/resmgr"
)

// The land is a square of side 1 that repeats in both directions. It is made of noise, so any
// part of any level can be computed alone.

// relief is about the height of the highest peaks.
const relief = 0.03

// window is a grid of points on the land.
type window struct {
	x, z, step    float64 // the first point, and the distance to the next
	width, height int
}

// noise describes a sum of octaves. Each has twice the cells across the land of the one before.
type noise struct {
	seed            uint32
	coarsest, limit int // cells
	gain            float32
}

var (
	ground = noise{seed: 5, coarsest: 8, limit: 1 << 15, gain: 0.5}
	growth = noise{seed: 2, coarsest: 64, limit: 1 << 15, gain: 0.8}
)

// over returns the noise at each point, from about -1 to 1. It leaves out the octaves
// that are too fine for the grid, which is what makes a coarse level a blur of a fine one.
func (n noise) over(w window) []float32 {
	sums, strength := make([]float32, w.width*w.height), float32(1)
	for cells := n.coarsest; cells <= n.limit && float64(cells)*w.step <= 0.5; cells *= 2 {
		for row := range w.height {
			n.addRow(sums[row*w.width:][:w.width], cells, w.x, w.z+float64(row)*w.step, w.step, strength)
		}
		strength *= n.gain
	}
	return sums
}

// addRow adds one octave of gradient noise. Along a row, each side of a cell gives a straight line.
func (n noise) addRow(sums []float32, cells int, x, z, step float64, strength float32) {
	// The shifts keep the octaves' cells from lining up, and the coordinates above zero.
	shift := 1 + float64(hash(n.seed, cells, 0)>>8)/(1<<24)
	x, z, step = (x+0.25+shift)*float64(cells), (z+0.25+shift*shift)*float64(cells), step*float64(cells)
	row := int(z)
	down := float32(z - float64(row))
	side := func(column int) (value, slope float32) {
		above, below := hash(n.seed+uint32(cells), column%cells, row%cells), hash(n.seed+uint32(cells), column%cells, (row+1)%cells)
		t, scale := ease(down), strength/128
		return scale * lerp(float32(int8(above>>8))*down, float32(int8(below>>8))*(down-1), t), scale * lerp(float32(int8(above)), float32(int8(below)), t)
	}
	column := int(x) - 1
	var left, leftSlope float32
	right, rightSlope := side(column + 1)
	for i := range sums {
		at := x + float64(i)*step
		if int(at) > column {
			column++
			left, leftSlope = right, rightSlope
			right, rightSlope = side(column + 1)
		}
		across := float32(at - float64(column))
		sums[i] += lerp(left+leftSlope*across, right+rightSlope*(across-1), ease(across))
	}
}

func hash(seed uint32, x, y int) uint32 {
	h := seed*0x9e3779b1 ^ uint32(x)*0x85ebca6b ^ uint32(y)*0xc2b2ae35
	h = (h ^ h>>15) * 0x2c1b3c6d
	h = (h ^ h>>12) * 0x297a2d39
	return h ^ h>>15
}

func lerp(a, b, t float32) float32 { return a + (b-a)*t }

func ease(t float32) float32 { return t * t * (3 - 2*t) }

// ramp rises smoothly from 0 to 1 as v goes from low to high.
func ramp(low, high, v float32) float32 {
	switch t := (v - low) / (high - low); {
	case t <= 0:
		return 0
	case t >= 1:
		return 1
	default:
		return ease(t)
	}
}

// shore is the ground's noise at the water's edge.
const shore = -0.14

// altitude turns the ground's noise into flat water, gentle lowland and steep peaks.
func altitude(g float32) float32 {
	if g < shore {
		return 0
	}
	g -= shore
	return relief * g * (0.2 + 1.3*g)
}

// color is in sRGB, from 0 to 255.
type color struct{ r, g, b float32 }

func (c color) toward(d color, t float32) color {
	return color{lerp(c.r, d.r, t), lerp(c.g, d.g, t), lerp(c.b, d.b, t)}
}

// cover returns the colour of the land, given the two noises and how steep it is.
func cover(g, plants, steep float32) color {
	if g < shore {
		return color{96, 186, 184}.toward(color{18, 72, 122}, ramp(0, 0.1, shore-g+0.012*plants))
	}
	c := color{104, 146, 66}.toward(color{168, 170, 88}, ramp(0, 0.9, -plants))
	c = c.toward(color{36, 82, 46}.toward(color{62, 110, 54}, ramp(0.2, 0.7, plants)), ramp(0.05, 0.15, plants-2*ramp(0.1, 0.6, g)))
	c = c.toward(color{132, 118, 104}, ramp(0.55, 0.95, steep+g))
	c = c.toward(color{246, 248, 255}, ramp(0.32, 0.36, g+0.08*plants-0.05*steep))
	return color{226, 210, 160}.toward(c, ramp(0.004, 0.016, g-shore+0.01*plants))
}

// plot is one square of the land, and one texture.
type plot struct {
	x, z   int // counted in plots
	across int // plots to a side of the land
	texels int // to a side of level 0
}

// paint serves as the plot's VirtualDesc.Read. It computes a box of RGBA texels, with the sunlight baked in.
func (p plot) paint(dst []byte, r resmgr.Region) error {
	side := p.texels >> r.Level
	step := 1 / float64(p.across*side)
	// One more row and column give the slopes.
	w := window{(float64(p.x*side+r.X) + 0.5) * step, (float64(p.z*side+r.Y) + 0.5) * step, step, r.Width + 1, r.Height + 1}
	grounds, plants := ground.over(w), growth.over(w)
	for y := range r.Height {
		for x := range r.Width {
			i := y*w.width + x
			here := altitude(grounds[i])
			east, south := (altitude(grounds[i+1])-here)/float32(step), (altitude(grounds[i+w.width])-here)/float32(step)
			steep := float32(math.Sqrt(float64(east*east + south*south)))
			sun := ramp(-0.4, 1.2, (0.6+0.7*east-0.4*south)/float32(math.Sqrt(float64(1+steep*steep))))
			c := cover(grounds[i], plants[i], steep)
			texel := dst[4*(y*r.Width+x):][:4]
			texel[0], texel[1], texel[2], texel[3] = byte(c.r*lerp(0.36, 1, sun)), byte(c.g*lerp(0.43, 1, sun)), byte(c.b*lerp(0.58, 0.96, sun)), 255
		}
	}
	return nil
}
