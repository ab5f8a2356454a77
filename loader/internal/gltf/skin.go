package gltf

import (
	"cmp"
	"fmt"
)

// Skin is a skeleton.
type Skin struct {
	Name        string
	Joints      []int         // the file's nodes
	InverseBind [][16]float32 // one for each joint

	// bindPose places a skinned mesh, whose own node does not: it moves the
	// whole mesh as the first joint moves its vertices.
	bindPose matrix
}

func (p *parser) skin(from string, i integer, worlds []matrix) (*Skin, error) {
	if s := p.skins[i]; s != nil {
		return s, nil
	}
	in, err := pick(p.Skins, "skins", from+".skin", &i)
	if err != nil {
		return nil, err
	}
	field := fmt.Sprintf("skins[%d]", i)
	if len(in.Joints) == 0 {
		return nil, fmt.Errorf("%s.joints is empty", field)
	}
	var numbers []float64
	if in.InverseBindMatrices != nil {
		if numbers, err = p.numbers(field+".inverseBindMatrices", *in.InverseBindMatrices, "MAT4"); err != nil {
			return nil, err
		}
		if len(numbers) < 16*len(in.Joints) {
			return nil, fmt.Errorf("%s.inverseBindMatrices has %d matrices for %d joints", field, len(numbers)/16, len(in.Joints))
		}
	}
	s := &Skin{Name: cmp.Or(in.Name, field)}
	for k, joint := range in.Joints {
		world, err := pick(worlds, "nodes", fmt.Sprintf("%s.joints[%d]", field, k), &joint)
		if err != nil {
			return nil, err
		}
		inverse := identity
		if numbers != nil {
			inverse = matrix(numbers[16*k:])
		}
		if k == 0 {
			s.bindPose = world.times(inverse)
		}
		s.Joints, s.InverseBind = append(s.Joints, int(joint)), append(s.InverseBind, inverse.narrow())
	}
	p.skins[i] = s
	return s, nil
}
