package hall

import (
	"math"
	"slices"

	"github.com/resmgr/resmgr"
)

// Vertex is what a Mesh is made of. Tangent points along u, and v runs along Normal × Tangent.
type Vertex struct {
	Position, Normal, Tangent [3]float32
	UV                        [2]float32
}

// Mesh is a list of triangles, whose fronts are counter-clockwise.
type Mesh struct {
	// Buffer has the vertices and, from IndexOffset, so many Indices of 16 bits.
	Buffer      resmgr.Buffer
	IndexOffset uint64
	Indices     int

	extent [3]float64 // from the centre, however far the mesh is turned in use
}

// shape is a Mesh before it is uploaded.
type shape struct {
	Mesh
	vertices []Vertex
	indices  []uint16
}

// The meshes.
const (
	slab = iota
	side
	beam
	plinth
	column
	cord
	globe
	ball
	vase
	ring
)

func shapes() []shape {
	sphere := func(radius float64) func(float64) (float64, float64) {
		return func(t float64) (float64, float64) { return radius * math.Sin(math.Pi*t), -radius * math.Cos(math.Pi*t) }
	}
	return []shape{
		slab:   box(halfWidth, 0.1, bayLength/2),
		side:   box(0.1, height/2, bayLength/2),
		beam:   box(halfWidth, 0.2, 0.4),
		plinth: box(0.45, 0.35, 0.45),
		column: lathe(32, 48, 1, func(t float64) (float64, float64) {
			return 0.3 - 0.05*t + 0.16*math.Pow(2*t-1, 24), height * (t - 0.5)
		}),
		cord:  lathe(6, 1, 1, func(t float64) (float64, float64) { return 0.012, 1.4 * (t - 0.5) }),
		globe: lathe(16, 12, 1, sphere(0.11)),
		ball:  lathe(40, 24, 2, sphere(0.55)),
		vase: lathe(40, 32, 2, func(t float64) (float64, float64) {
			return 0.3 + 0.17*math.Sin(6.4*t-0.5), 1.3*t - 0.55
		}),
		ring: upright(lathe(48, 20, 2, func(t float64) (float64, float64) {
			return 0.38 - 0.17*math.Cos(2*math.Pi*t), -0.17 * math.Sin(2*math.Pi*t)
		})),
	}
}

func vec(x, y, z float64) [3]float32 { return [3]float32{float32(x), float32(y), float32(z)} }

// grid adds a sheet of quads, whose vertices are asked for row by row.
func (s *shape) grid(columns, rows int, at func(u, v float64) Vertex) {
	for row := range rows + 1 {
		for column := range columns + 1 {
			if i, pitch := uint16(len(s.vertices)), uint16(columns+1); row < rows && column < columns {
				s.indices = append(s.indices, i, i+1, i+pitch+1, i, i+pitch+1, i+pitch)
			}
			s.vertices = append(s.vertices, at(float64(column)/float64(columns), float64(row)/float64(rows)))
		}
	}
}

// box takes half of each side. Its texture repeats every two metres, upright on the four sides.
func box(x, y, z float64) (s shape) {
	s.extent = [3]float64{x, y, z}
	for _, face := range [...]struct{ normal, u, v, handed int }{{0, 2, 1, -1}, {1, 0, 2, -1}, {2, 0, 1, 1}} {
		for _, sign := range [...]float64{-1, 1} {
			s.grid(1, 1, func(u, v float64) (p Vertex) {
				along := sign * float64(face.handed)
				u, v = (2*u-1)*s.extent[face.u], (2*v-1)*s.extent[face.v]
				p.Position[face.normal], p.Position[face.u], p.Position[face.v] = float32(sign*s.extent[face.normal]), float32(along*u), float32(v)
				p.Normal[face.normal], p.Tangent[face.u] = float32(sign), float32(along)
				p.UV = [2]float32{float32(u / 2), float32(v / 2)}
				return p
			})
		}
	}
	return s
}

// lathe turns an outline about the y axis, with so many repeats of the texture around it.
func lathe(columns, rows int, repeats float64, outline func(t float64) (radius, y float64)) (s shape) {
	lengths := make([]float64, rows+1) // along the outline
	lastRadius, lastY := outline(0)
	for row := range lengths {
		radius, y := outline(float64(row) / float64(rows))
		lengths[row] = lengths[max(row-1, 0)] + math.Hypot(radius-lastRadius, y-lastY)
		lastRadius, lastY = radius, y
		s.extent = [3]float64{max(s.extent[0], radius), max(s.extent[1], math.Abs(y)), max(s.extent[2], radius)}
	}
	density := repeats / (2 * math.Pi * s.extent[0]) // repeats in a metre
	s.grid(columns, rows, func(u, v float64) Vertex {
		radius, y := outline(v)
		nextRadius, nextY := outline(v + 1e-4)
		up, out := math.Sincos(math.Atan2(radius-nextRadius, nextY-y))
		sin, cos := math.Sincos(2 * math.Pi * u)
		return Vertex{
			Position: vec(radius*cos, y, -radius*sin), Normal: vec(out*cos, up, -out*sin), Tangent: vec(-sin, 0, -cos),
			UV: [2]float32{float32(u * repeats), float32(lengths[int(v*float64(rows)+0.5)] * density)},
		}
	})
	return s
}

// upright tips a shape's axis from y to z.
func upright(s shape) shape {
	for i := range s.vertices {
		v := &s.vertices[i]
		for _, p := range [...]*[3]float32{&v.Position, &v.Normal, &v.Tangent} {
			p[1], p[2] = -p[2], p[1]
		}
	}
	s.extent[1] = s.extent[0]
	return s
}

func (h *Hall) newMesh(name string, s shape) (err error) {
	vertices := resmgr.Bytes(s.vertices)
	data := slices.Concat(vertices, resmgr.Bytes(s.indices))
	s.IndexOffset, s.Indices = uint64(len(vertices)), len(s.indices)
	s.Buffer, err = h.m.NewBuffer(resmgr.BufferDesc{Name: name, Category: "meshes", Size: uint64(len(data)), Usage: resmgr.Vertex | resmgr.Index}, data)
	if err != nil {
		return err
	}
	h.meshes = append(h.meshes, s.Mesh)
	return h.scope.Hold(h.m.Owned(s.Buffer))
}
