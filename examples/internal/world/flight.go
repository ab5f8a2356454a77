package world

import (
	"math"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/loader"
)

const (
	altitude = 0.9
	lead     = 1.5 // how many rows early a level is asked for
	fadeRows = 3   // over which the farthest tiles fade into the background
)

// View fills in what the camera sees after it has flown so many rows, in a window
// whose shorter side has so many pixels. It hints each tile's level, and
// prefetches those that are about to come into view. If tint is not nil, it
// gives the colour to mix into a tile, by its state.
func (w *World) View(f *viewer.Frame, flown float64, pixels int, tint func(resmgr.State) [4]float32) error {
	// The camera stays at z = 0 and looks along -z, so that a long flight loses no precision.
	x, turn := 0.9*math.Sin(flown/5), 0.18*math.Cos(flown/5)
	f.Camera = viewer.Camera{
		Eye: [3]float32{float32(x), altitude, 0}, Target: [3]float32{float32(x + turn), altitude - 0.33, -1},
		Near: 0.1, Far: float32(w.reach + Lanes),
	}
	f.Draws, f.Tints, f.Materials = f.Draws[:0], f.Tints[:0], w.materials

	rows := float64(w.Rows())
	for i := range w.tiles {
		t, lane := &w.tiles[i], i%Lanes
		// To the tile's near edge: a row that has been passed is a lap away.
		ahead := math.Mod(float64(i/Lanes)+1+rows-math.Mod(flown, rows), rows) - 1
		if hint := w.level(lane, x, max(ahead-lead, 0), pixels); hint != t.hint {
			if err := w.m.Hint(t.texture, hint); err != nil {
				return err
			}
			t.hint = hint
		}
		var err error
		if ahead < w.reach {
			err = w.draw(f, i, ahead, tint)
		} else if ahead < w.reach+lead {
			err = w.m.Prefetch(t.texture)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// level returns the finest level that can be sampled from a tile so far ahead of a camera at x.
func (w *World) level(lane int, x, ahead float64, pixels int) int {
	aside := max(math.Abs(float64(lane)+0.5-Lanes/2-x)-0.5, 0)
	below := max(altitude-float64(max(edgeHeights[lane], edgeHeights[lane+1])), 0)
	distance := math.Sqrt(aside*aside + below*below + ahead*ahead)
	texelsPerPixel := float64(w.side) * distance * 2 * math.Tan(viewer.FieldOfView/2) / float64(max(pixels, 1))
	// One level finer allows for slopes, and for the window's edges.
	return max(math.Ilogb(max(texelsPerPixel, 1))-1, 0)
}

func (w *World) draw(f *viewer.Frame, i int, ahead float64, tint func(resmgr.State) [4]float32) error {
	var mix [4]float32
	if tint != nil {
		state, err := w.m.State(w.tiles[i].texture)
		if err != nil {
			return err
		}
		mix = tint(state)
	}
	if fade := float32(1 - (w.reach-ahead)/fadeRows); fade > 0 {
		kept := mix[3] * (1 - fade)
		for c := range 3 {
			mix[c] = (mix[c]*kept + viewer.Background[c]*fade) / (kept + fade)
		}
		mix[3] = kept + fade
	}
	lane := i % Lanes
	left, right := edgeHeights[lane], edgeHeights[lane+1]
	f.Tints = append(f.Tints, mix)
	f.Draws = append(f.Draws, loader.Draw{
		Name: "tile", Mode: loader.TriangleStrip, Material: i, VertexCount: 4, Attributes: w.corners,
		World: [16]float32{1, right - left, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, float32(lane - Lanes/2), left, float32(-ahead), 1},
	})
	return nil
}
