package gltf

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
)

// integer is a JSON number with no fraction, which glTF lets exporters write
// as 3.0 or 3e0. Its range keeps sums, and products with a stride, in an int64.
type integer int64

const maxInteger = 1 << 48

func (n *integer) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	v, err := strconv.ParseFloat(string(text), 64)
	if err != nil || v != math.Trunc(v) || math.Abs(v) > maxInteger {
		return &json.UnmarshalTypeError{Value: fmt.Sprintf("%.32s", text), Type: reflect.TypeFor[integer]()}
	}
	*n = integer(v)
	return nil
}

// pick returns the element of a top-level array that a field refers to.
func pick[T any](list []T, listName, field string, i *integer) (*T, error) {
	if i == nil {
		return nil, fmt.Errorf("%s is missing", field)
	}
	if *i < 0 || int64(*i) >= int64(len(list)) {
		return nil, fmt.Errorf("%s is %d, out of range: %s has %d", field, *i, listName, len(list))
	}
	return &list[*i], nil
}

func or[T any](p *T, fallback T) T {
	if p == nil {
		return fallback
	}
	return *p
}

type extensions map[string]json.RawMessage

type document struct {
	Asset              struct{ Version, MinVersion string }
	ExtensionsRequired []string
	Scene              *integer
	Scenes             []struct{ Nodes []integer }
	Nodes              []node
	Skins              []skin
	Meshes             []mesh
	Accessors          []accessor
	BufferViews        []view
	Buffers            []buffer
	Materials          []material
	Textures           []texture
	Samplers           []sampler
	Images             []image
}

type node struct {
	Name                                 string
	Children                             []integer
	Mesh, Skin                           *integer
	Matrix, Translation, Rotation, Scale []float64
	Extensions                           extensions
}

type skin struct {
	Name                string
	Joints              []integer
	InverseBindMatrices *integer
}

type mesh struct {
	Name       string
	Primitives []primitive
}

type primitive struct {
	Attributes              map[string]integer
	Targets                 []map[string]integer
	Indices, Material, Mode *integer
	Extensions              extensions
}

type accessor struct {
	viewRef
	ComponentType, Count integer
	Normalized           bool
	Type                 string
	Sparse               *struct {
		Count   integer
		Indices struct {
			viewRef
			ComponentType integer
		}
		Values viewRef
	}
}

type viewRef struct {
	BufferView *integer
	ByteOffset integer
}

type view struct {
	Buffer                             *integer
	ByteOffset, ByteLength, ByteStride integer
	Extensions                         extensions
}

type buffer struct {
	URI        string
	ByteLength integer
}

type material struct {
	Name string
	PBR  struct {
		BaseColorFactor                            []float32
		MetallicFactor, RoughnessFactor            *float32
		BaseColorTexture, MetallicRoughnessTexture *textureRef
	} `json:"pbrMetallicRoughness"`
	NormalTexture, OcclusionTexture, EmissiveTexture *textureRef

	EmissiveFactor []float32
	AlphaMode      string
	AlphaCutoff    *float32
	DoubleSided    bool
	Extensions     extensions
}

type textureRef struct {
	Index           *integer
	TexCoord        integer
	Scale, Strength *float32
	Extensions      struct {
		Transform struct {
			Offset   [2]float64
			Rotation float64
			Scale    *[2]float64
			TexCoord *integer
		} `json:"KHR_texture_transform"`
	}
}

type texture struct {
	Source, Sampler *integer
	Extensions      extensions
}

type sampler struct{ MagFilter, MinFilter, WrapS, WrapT integer }

type image struct {
	Name, URI  string
	BufferView *integer
}
