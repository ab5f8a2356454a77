package gltf

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// maxDraws bounds nodes times primitives, which a small file can make huge.
const maxDraws = 1 << 21

// Instance is a mesh at a place in the world.
type Instance struct {
	Name  string
	Mesh  int
	World [16]float32 // column-major
	Skin  *Skin       // or nil
}

func (p *parser) readNodes() error {
	parents, err := p.parents()
	if err != nil {
		return err
	}
	var tops []integer
	for i, parent := range parents {
		if parent < 0 {
			tops = append(tops, integer(i))
		}
	}
	reached := make([]bool, len(p.Nodes))
	worlds := make([]matrix, len(p.Nodes))
	for _, i := range p.descend(tops, reached) {
		if worlds[i], err = p.Nodes[i].local(); err != nil {
			return fmt.Errorf("nodes[%d].%w", i, err)
		}
		if parents[i] >= 0 {
			worlds[i] = worlds[parents[i]].times(worlds[i])
		}
	}
	if i := slices.Index(reached, false); i >= 0 {
		// Each node has one parent, so climbing for long enough ends on the cycle.
		for range parents {
			i = parents[i]
		}
		return fmt.Errorf("nodes[%d].children: the node is its own ancestor, in a cycle", i)
	}

	roots, err := p.roots(tops)
	if err != nil {
		return err
	}
	draws := 0
	for _, i := range p.descend(roots, make([]bool, len(p.Nodes))) {
		if p.Nodes[i].Mesh == nil {
			continue
		}
		n, field, world := &p.Nodes[i], fmt.Sprintf("nodes[%d]", i), worlds[i]
		mesh, err := pick(p.Meshes, "meshes", field+".mesh", n.Mesh)
		if err != nil {
			return err
		}
		each := max(len(mesh.Primitives), 1)
		copies, err := p.copies(field, n, (maxDraws-draws)/each)
		if err != nil {
			return err
		}
		if draws += each * len(copies); draws > maxDraws {
			return tooManyDraws(field)
		}
		in := Instance{Name: cmp.Or(n.Name, mesh.Name, field), Mesh: int(*n.Mesh)}
		if n.Skin != nil {
			if in.Skin, err = p.skin(field, *n.Skin, worlds); err != nil {
				return err
			}
			world = in.Skin.bindPose
		}
		for _, local := range copies {
			in.World = world.times(local).narrow()
			p.out.Instances = append(p.out.Instances, in)
		}
	}
	return nil
}

func tooManyDraws(field string) error {
	return fmt.Errorf("%s brings the scene over the limit of %d draws", field, maxDraws)
}

// parents returns each node's parent, or -1.
func (p *parser) parents() ([]int, error) {
	parents := slices.Repeat([]int{-1}, len(p.Nodes))
	for i, n := range p.Nodes {
		for k, child := range n.Children {
			field := fmt.Sprintf("nodes[%d].children[%d]", i, k)
			parent, err := pick(parents, "nodes", field, &child)
			if err != nil {
				return nil, err
			}
			if *parent >= 0 {
				return nil, fmt.Errorf("%s: nodes[%d] is already a child of nodes[%d]; nodes must form trees, with no sharing and no cycle", field, child, *parent)
			}
			*parent = i
		}
	}
	return parents, nil
}

// roots returns the default scene's nodes: those of scene, else of the first, else all at the top.
func (p *parser) roots(tops []integer) ([]integer, error) {
	if len(p.Scenes) == 0 && p.Scene == nil {
		return tops, nil
	}
	i := or(p.Scene, 0)
	scene, err := pick(p.Scenes, "scenes", "scene", &i)
	if err != nil {
		return nil, err
	}
	for k, n := range scene.Nodes {
		if _, err := pick(p.Nodes, "nodes", fmt.Sprintf("scenes[%d].nodes[%d]", i, k), &n); err != nil {
			return nil, err
		}
	}
	return scene.Nodes, nil
}

// descend lists and marks the nodes under roots, once each, parents first.
// It does not recurse, since a chain of nodes may be of any length.
func (p *parser) descend(roots []integer, seen []bool) []integer {
	var order, stack []integer
	push := func(nodes []integer) {
		for _, i := range slices.Backward(nodes) {
			stack = append(stack, i)
		}
	}
	for push(roots); len(stack) > 0; {
		i := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !seen[i] {
			seen[i] = true
			order = append(order, i)
			push(p.Nodes[i].Children)
		}
	}
	return order
}

// matrix is column-major.
type matrix [16]float64

var identity = matrix{0: 1, 5: 1, 10: 1, 15: 1}

func (a matrix) times(b matrix) (m matrix) {
	for i := range m {
		for k := range 4 {
			m[i] += a[4*k+i%4] * b[i/4*4+k]
		}
	}
	return m
}

func (a matrix) narrow() (m [16]float32) {
	for i, v := range a {
		m[i] = float32(v)
	}
	return m
}

// fill overwrites a default with the numbers of a field, if the file has it.
func fill[T any](dst, src []T, field string) error {
	if src != nil && len(src) != len(dst) {
		return fmt.Errorf("%s has %d numbers, not %d", field, len(src), len(dst))
	}
	copy(dst, src)
	return nil
}

func (n *node) local() (matrix, error) {
	m := identity
	if n.Matrix != nil {
		err := fill(m[:], n.Matrix, "matrix")
		return m, err
	}
	t, q, s := [3]float64{}, [4]float64{3: 1}, [3]float64{1, 1, 1}
	if err := cmp.Or(fill(t[:], n.Translation, "translation"), fill(q[:], n.Rotation, "rotation"), fill(s[:], n.Scale, "scale")); err != nil {
		return m, err
	}
	x, y, z, w := q[0], q[1], q[2], q[3]
	// Dividing by the squared length forgives a quaternion that was rounded.
	k := 2 / (x*x + y*y + z*z + w*w)
	if math.IsInf(k, 0) {
		k = 0
	}
	return matrix{
		s[0] * (1 - k*(y*y+z*z)), s[0] * k * (x*y + z*w), s[0] * k * (x*z - y*w), 0,
		s[1] * k * (x*y - z*w), s[1] * (1 - k*(x*x+z*z)), s[1] * k * (y*z + x*w), 0,
		s[2] * k * (x*z + y*w), s[2] * k * (y*z - x*w), s[2] * (1 - k*(x*x+y*y)), 0,
		t[0], t[1], t[2], 1,
	}, nil
}
