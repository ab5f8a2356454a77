package loader

import (
	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/loader/internal/gltf"
)

// Material is glTF's metallic-roughness material, with defaults filled in. Colours are linear.
type Material struct {
	Name        string
	BaseColor   [4]float32
	Emissive    [3]float32 // times KHR_materials_emissive_strength
	Metallic    float32
	Roughness   float32
	AlphaMode   AlphaMode
	AlphaCutoff float32
	DoubleSided bool
	Unlit       bool
	// Slots holds the textures that the material has, by the names below, or
	// by extension and property: "KHR_materials_sheen.sheenColorTexture".
	Slots map[string]Slot
}

// The slots of core glTF.
const (
	BaseColorSlot         = "baseColorTexture"
	MetallicRoughnessSlot = "metallicRoughnessTexture"
	NormalSlot            = "normalTexture"
	OcclusionSlot         = "occlusionTexture"
	EmissiveSlot          = "emissiveTexture"
)

// AlphaMode says what a material's alpha does.
type AlphaMode string

// The alpha modes.
const (
	Opaque AlphaMode = "OPAQUE"
	Mask   AlphaMode = "MASK"
	Blend  AlphaMode = "BLEND"
)

// Slot is a material's use of a texture.
type Slot struct {
	Texture resmgr.Texture
	UVSet   int // the n of the attribute TEXCOORD_n, which a draw may lack
	// Transform is a GLSL mat3x2 to multiply by vec3(uv, 1). It is the
	// identity unless the slot has KHR_texture_transform.
	Transform [6]float32
	Scale     float32 // a normal map's scale or an occlusion map's strength; else 1
	Sampler   Sampler
}

// Sampler says how to read a texture. Where the file is silent it is trilinear and repeats.
type Sampler struct {
	MagFilter, MinFilter Filter
	WrapS, WrapT         Wrap
}

// Filter is a way to filter texels. Its values are OpenGL's.
type Filter uint32

// The filters. Only a MinFilter uses mipmaps.
const (
	Nearest              Filter = 9728
	Linear               Filter = 9729
	NearestMipmapNearest Filter = 9984
	LinearMipmapNearest  Filter = 9985
	NearestMipmapLinear  Filter = 9986
	LinearMipmapLinear   Filter = 9987
)

// Wrap says what lies past a texture's edge. Its values are OpenGL's.
type Wrap uint32

// The wrap modes.
const (
	Repeat         Wrap = 10497
	ClampToEdge    Wrap = 33071
	MirroredRepeat Wrap = 33648
)

// addMaterials needs the textures to have been made.
func (a *Asset) addMaterials(scene *gltf.Scene) {
	for _, m := range scene.Materials {
		slots := make(map[string]Slot, len(m.Slots))
		for name, s := range m.Slots {
			slots[name] = Slot{
				Texture: a.Textures[s.Image].Handle, UVSet: s.UVSet, Transform: s.Transform, Scale: s.Scale,
				Sampler: Sampler{Filter(s.Sampler.MagFilter), Filter(s.Sampler.MinFilter), Wrap(s.Sampler.WrapS), Wrap(s.Sampler.WrapT)},
			}
		}
		a.Materials = append(a.Materials, Material{
			Name: m.Name, BaseColor: m.BaseColor, Emissive: m.Emissive, Metallic: m.Metallic, Roughness: m.Roughness,
			AlphaMode: AlphaMode(m.AlphaMode), AlphaCutoff: m.AlphaCutoff, DoubleSided: m.DoubleSided, Unlit: m.Unlit,
			Slots: slots,
		})
	}
}
