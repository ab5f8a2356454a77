package viewer

import (
	"math"

	"github.com/resmgr/resmgr/loader"
)

// FieldOfView is the angle across the window's shorter side.
const FieldOfView = math.Pi / 4

// Camera is a perspective view with y up.
type Camera struct {
	Eye, Target [3]float32
	Near, Far   float32
}

// ViewProjection maps the world to the clip space of package shaders.
func (c Camera) ViewProjection(width, height int) (m [16]float32) {
	forward := unit(sub(c.Target, c.Eye))
	right := unit(cross(forward, [3]float32{0, 1, 0}))
	focal := float32(min(width, height)) / float32(math.Tan(FieldOfView/2))
	scales := [4]float32{focal / float32(width), focal / float32(height), c.Far / (c.Far - c.Near), 1}
	for row, axis := range [4][3]float32{right, cross(forward, right), forward, forward} {
		s := scales[row]
		m[row], m[4+row], m[8+row], m[12+row] = s*axis[0], s*axis[1], s*axis[2], -s*dot(axis, c.Eye)
	}
	m[14] -= c.Near * scales[2]
	return m
}

// Orbit is a camera that circles a scene.
type Orbit struct {
	centre                       [3]float32
	radius, distance, yaw, pitch float64
}

// NewOrbit frames a box, from above and to its right.
func NewOrbit(b loader.Bounds) Orbit {
	radius := length(sub(b.Max, b.Min)) / 2
	if radius == 0 {
		radius = 1
	}
	return Orbit{centre: centre(b), radius: radius, distance: radius / math.Sin(FieldOfView/2), yaw: 0.7, pitch: 0.3}
}

// Turn moves the camera by angles in radians. It stops short of the poles.
func (o *Orbit) Turn(yaw, pitch float64) {
	o.yaw += yaw
	o.pitch = min(max(o.pitch+pitch, -1.5), 1.5)
}

// Zoom moves the camera closer by a tenth for each step.
func (o *Orbit) Zoom(steps float64) {
	o.distance = min(max(o.distance*math.Pow(0.9, steps), o.radius/100), o.radius*100)
}

// Camera returns the view, with the whole scene between its planes.
func (o *Orbit) Camera() Camera {
	level := o.distance * math.Cos(o.pitch)
	back := [3]float32{float32(-level * math.Sin(o.yaw)), float32(-o.distance * math.Sin(o.pitch)), float32(-level * math.Cos(o.yaw))}
	return Camera{
		Eye:    sub(o.centre, back),
		Target: o.centre,
		Near:   float32(max(o.distance-2*o.radius, o.distance/100)),
		Far:    float32(o.distance + 2*o.radius),
	}
}

func centre(b loader.Bounds) [3]float32 {
	return [3]float32{(b.Min[0] + b.Max[0]) / 2, (b.Min[1] + b.Max[1]) / 2, (b.Min[2] + b.Max[2]) / 2}
}

func sub(a, b [3]float32) [3]float32 { return [3]float32{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }

func dot(a, b [3]float32) float32 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

func cross(a, b [3]float32) [3]float32 {
	return [3]float32{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
}

func length(v [3]float32) float64 { return math.Sqrt(float64(dot(v, v))) }

func unit(v [3]float32) [3]float32 {
	l := float32(length(v))
	return [3]float32{v[0] / l, v[1] / l, v[2] / l}
}
