// Package hall generates the world of examples/deferred: a lamplit hall whose
// every bay has materials of its own, and whose end joins its start. It knows no graphics API.
package hall

import (
	"errors"
	"fmt"
	"math"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/handles"
)

// Lengths are in metres.
const (
	bays                         = 16
	bayLength, halfWidth, height = 6, 4, 4.4
	baysInView                   = 7
)

// Lights is how many a View has: three for each bay in view, and for the one behind.
const Lights = 3 * (baysInView + 1)

// Hall owns the meshes and the materials.
type Hall struct {
	Materials [Materials]Material
	// Bytes is the size of all levels of all textures.
	Bytes uint64

	m      *resmgr.Manager
	scope  *handles.Scope
	side   int
	meshes []Mesh
}

// New makes a hall whose textures have a side of so many texels, a power of two. Render thread.
func New(m *resmgr.Manager, side int) (*Hall, error) {
	h := &Hall{m: m, scope: handles.NewScope("hall"), side: side}
	if err := h.create(); err != nil {
		return nil, errors.Join(err, h.Release())
	}
	return h, nil
}

func (h *Hall) create() error {
	for i, s := range shapes() {
		if err := h.newMesh(fmt.Sprint("hall/mesh/", i), s); err != nil {
			return err
		}
	}
	grain, patterns := makeGrain(h.side), make([]pattern, len(designs))
	for i, d := range designs {
		patterns[i] = d.draw(h.side, grain)
	}
	for i := range h.Materials {
		if err := h.newMaterial(i, patterns); err != nil {
			return err
		}
		// This keeps content from piling up in RAM.
		if err := h.m.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// Release releases all that New made.
func (h *Hall) Release() error { return h.scope.End() }

// Placement is what differs between two draws of a Mesh.
type Placement struct {
	Position [3]float32
	Turn     float32    // about the y axis, in radians
	Glow     [4]float32 // a linear colour that takes the material's place, if the fourth number is 1
}

// Object is a Mesh to draw.
type Object struct {
	Placement
	Mesh     *Mesh
	Material int
}

// Light shines from a point. It is laid out for std140.
type Light struct {
	Position [3]float32
	Range    float32
	Color    [4]float32
}

// View is what the camera sees.
type View struct {
	Camera  viewer.Camera
	Objects []Object
	Lights  [Lights]Light

	slope [2]float64 // of the window's edges, to the side and upwards
}

// Look fills in the view after a walk of so many metres, for a window of a size in pixels.
func (h *Hall) Look(v *View, walked float64, width, rows int) {
	// The camera stays at z = 0 and looks along -z, so that a long walk loses no precision.
	eye := vec(0.4*math.Sin(walked/4), 1.6, 0)
	v.Camera = viewer.Camera{Eye: eye, Target: [3]float32{eye[0], eye[1], -1}, Near: 0.2, Far: baysInView * bayLength}
	focal := float64(min(width, rows)) / 2 / math.Tan(viewer.FieldOfView/2) // the pixels that a metre covers at a metre's distance
	v.slope = [2]float64{float64(width) / 2 / focal, float64(rows) / 2 / focal}
	v.Objects = v.Objects[:0]
	passed := math.Floor(walked / bayLength)
	for i := range baysInView + 1 {
		number := passed + float64(i-1)
		h.furnish(v, (int(number)+bays)%bays, walked-(number+0.5)*bayLength, walked, v.Lights[3*i:])
	}
}

// furnish adds the objects and the three lights of a bay whose middle is at z.
func (h *Hall) furnish(v *View, bay int, z, walked float64, lights []Light) {
	place := func(mesh, material int, x, y, z, turn float64) {
		v.add(Object{Placement{Position: vec(x, y, z), Turn: float32(turn)}, &h.meshes[mesh], bay*materialsPerBay + material})
	}
	lamp := func(x, y, z float64, color [3]float64, power, reach float32) Light {
		c, at := vec(color[0]*color[0], color[1]*color[1], color[2]*color[2]), vec(x, y, z)
		v.add(Object{Placement{Position: at, Glow: [4]float32{c[0], c[1], c[2], 1}}, &h.meshes[globe], bay*materialsPerBay + stone})
		return Light{at, reach, [4]float32{power * c[0], power * c[1], power * c[2]}}
	}
	for i, sign := range [...]float64{-1, 1} {
		place(ball+(2*bay+i)%3, leftExhibit+i, 1.9*sign, 1.25, z-2, walked/2+float64(bay))
		place(plinth, stone, 1.9*sign, 0.35, z-2, 0)
		place(column, stone, 3.2*sign, height/2, z+1, 0)
		place(side, wall, (halfWidth+0.1)*sign, height/2, z, 0)
		place(cord, ceiling, 2*sign, height-0.7, z-0.4, 0)
		lights[i] = lamp(2*sign, height-1.4, z-0.4, hue(0.09, 0.3, 1), 9, 7)
	}
	phase := walked/3 + 2.4*float64(bay)
	lights[2] = lamp(0.9*math.Sin(phase), 0.55+0.15*math.Cos(2*phase), z-1, hue(0.17+0.382*float64(bay), 0.8, 1), 3, 5)
	place(beam, stone, 0, height-0.2, z+1, 0)
	place(slab, floor, 0, -0.1, z, 0)
	place(slab, ceiling, 0, height+0.1, z, 0)
}

// add keeps an object if some of it is in view.
func (v *View) add(o Object) {
	extent, depth := o.Mesh.extent, -float64(o.Position[2])
	nearest := max(depth-extent[2], float64(v.Camera.Near))
	for axis, slope := range v.slope {
		nearest = max(nearest, (math.Abs(float64(o.Position[axis]-v.Camera.Eye[axis]))-extent[axis])/slope)
	}
	if nearest > depth+extent[2] {
		return
	}
	v.Objects = append(v.Objects, o)
}
