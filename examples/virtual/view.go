//go:build cgo

package main

import (
	"math"
	"sync"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/viewer"
)

const (
	cells = 256  // to a side of the land's mesh
	sight = 0.24 // the distance at which haze hides all
	pitch = 0.27 // how far the camera looks down, as a slope
)

// heights returns the altitude at the corner of each cell.
var heights = sync.OnceValue(func() []float32 {
	h := ground.over(window{step: 1.0 / cells, width: cells, height: cells})
	for i, g := range h {
		h[i] = altitude(g)
	}
	return h
})

// uniforms is the shader's block Patch.
type uniforms struct {
	viewProjection       [16]float32 // of positions relative to the eye
	eye                  [3]float32
	haze                 float32
	firstCell, direction [2]int32
	uvOffset             [2]float32
	uvPerCell, layer     float32
	across, kind         int32
	tint, anisotropy     float32
}

// These are the kinds of patch.
const (
	virtualLand = iota
	wholeLand
	sky
)

// patch is a rectangle of cells with one texture, or the sky.
type patch struct {
	uniforms
	texture  resmgr.Texture
	vertices int
	repeat   bool
}

// mostPatches is more than a view has: on each axis it crosses few plots, and is cut once more at the eye.
const mostPatches = 64

// course returns where the camera is after a flight of some distance, and its heading. It weaves, and climbs over peaks.
// It starts over the first plot, which is sparse even where the address space holds only one.
func course(flown float64) (eye [3]float64, east, south float64) {
	_, x := math.Modf(0.06 + 0.92*flown)
	_, z := math.Modf(0.17 + 0.39*flown + 0.03*math.Sin(11*flown))
	south, east = math.Sincos(math.Atan2(0.39+0.33*math.Cos(11*flown), 0.92))
	return [3]float64{x, cruise(x, z), z}, east, south
}

// cruise returns the camera's altitude. Each point of the land nearby holds it up as a dome would, so it never jumps.
func cruise(x, z float64) float64 {
	const reach, clearance = 16, 0.25 * relief // in cells, and as a height
	y := 0.55 * relief
	for row := int(z*cells) - reach; row <= int(z*cells)+reach+1; row++ {
		for column := int(x*cells) - reach; column <= int(x*cells)+reach+1; column++ {
			away := math.Hypot(float64(column)-x*cells, float64(row)-z*cells) / reach
			y = max(y, float64(heights()[row&(cells-1)*cells+column&(cells-1)])+clearance-relief*away*away)
		}
	}
	return y
}

// view returns the patches that can be seen, nearest first, so that hidden land is not sampled.
func (f *flight) view(flown float64) (patches []patch) {
	eye, east, south := course(flown)
	camera := viewer.Camera{Target: [3]float32{float32(east), -pitch, float32(south)}, Near: 0.001, Far: 1}
	p := patch{uniforms: uniforms{
		viewProjection: camera.ViewProjection(f.Width, f.Height), eye: [3]float32{float32(eye[0]), float32(eye[1]), float32(eye[2])},
		haze: 1 / sight, uvPerCell: float32(f.across) / cells, anisotropy: float32(f.anisotropy),
	}}
	if f.tints {
		p.tint = 0.5
	}
	if f.path == "whole" {
		p.kind = wholeLand
	}
	// A corner of the view lies this far ahead, and this far to the side.
	spread := math.Tan(viewer.FieldOfView/2) / float64(min(f.Width, f.Height))
	ahead, aside := sight*(1+pitch*spread*float64(f.Height)), sight*spread*float64(f.Width)
	perPlot := cells / f.across
	columns := strips(eye[0], east*ahead, math.Abs(south)*aside, perPlot)
	for _, z := range strips(eye[2], south*ahead, math.Abs(east)*aside, perPlot) {
		for _, x := range columns {
			p.texture = f.plots[(z.plot&(f.across-1))*f.across+x.plot&(f.across-1)]
			p.firstCell, p.direction = [2]int32{int32(x.first), int32(z.first)}, [2]int32{int32(x.direction), int32(z.direction)}
			p.uvOffset = [2]float32{float32(-x.plot), float32(-z.plot)}
			p.across, p.vertices = int32(x.count), 6*x.count*z.count
			patches = append(patches, p)
		}
	}
	p.kind, p.texture, p.vertices = sky, f.noTexels, 3
	return append(patches, p)
}

// strip is a run of cells along one axis, within one plot.
type strip struct{ plot, first, count, direction int }

// strips cuts the view along one axis into runs that lead away from the eye.
func strips(eye, ahead, aside float64, perPlot int) (all []strip) {
	cell := func(at float64) int { return int(math.Floor(at * cells)) }
	low, high := cell(eye+max(min(ahead-aside, 0), -sight)), cell(eye+min(max(ahead+aside, 0), sight))
	for _, direction := range []int{1, -1} {
		for at := cell(eye) + min(direction, 0); at >= low && at <= high; at += direction {
			plot := (at+cells)/perPlot - cells/perPlot
			if n := len(all); n == 0 || all[n-1].plot != plot || all[n-1].direction != direction {
				all = append(all, strip{plot: plot, first: at, direction: direction})
			}
			all[len(all)-1].count++
		}
	}
	return all
}
