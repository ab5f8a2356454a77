package gltf

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Material is a glTF material with its defaults filled in.
type Material struct {
	Name                string
	BaseColor           [4]float32
	Emissive            [3]float32
	Metallic, Roughness float32
	AlphaMode           string
	AlphaCutoff         float32
	DoubleSided, Unlit  bool
	Slots               map[string]Slot
}

const specGloss = "KHR_materials_pbrSpecularGlossiness"

func (p *parser) readMaterials() error {
	for i := range p.Materials {
		m, err := p.material(fmt.Sprintf("materials[%d]", i), &p.Materials[i])
		if err != nil {
			return err
		}
		p.out.Materials = append(p.out.Materials, m)
	}
	for i, im := range p.Images {
		if _, used := p.imageSpans[integer(i)]; !used {
			name := im.URI
			if strings.HasPrefix(name, "data:") {
				name = ""
			}
			p.warn(fmt.Sprintf("images[%d] %q is not loaded: no material uses it", i, cmp.Or(name, im.Name)))
		}
	}
	return nil
}

// materialIndex adds glTF's default material after the file's own, when a primitive needs it.
func (p *parser) materialIndex(field string, i *integer) (int, error) {
	if i != nil {
		_, err := pick(p.Materials, "materials", field+".material", i)
		return int(*i), err
	}
	if len(p.out.Materials) == len(p.Materials) {
		m, err := p.material("", &material{Name: "default"})
		if err != nil {
			return 0, err
		}
		p.out.Materials = append(p.out.Materials, m)
	}
	return len(p.Materials), nil
}

func (p *parser) material(field string, in *material) (Material, error) {
	m := Material{
		Name: cmp.Or(in.Name, field), BaseColor: [4]float32{1, 1, 1, 1},
		Metallic: or(in.PBR.MetallicFactor, 1), Roughness: or(in.PBR.RoughnessFactor, 1),
		AlphaMode: cmp.Or(in.AlphaMode, "OPAQUE"), AlphaCutoff: or(in.AlphaCutoff, 0.5),
		DoubleSided: in.DoubleSided, Unlit: in.Extensions["KHR_materials_unlit"] != nil,
		Slots: map[string]Slot{},
	}
	if !slices.Contains([]string{"OPAQUE", "MASK", "BLEND"}, m.AlphaMode) {
		return m, fmt.Errorf("%s.alphaMode is %.20q, not OPAQUE, MASK or BLEND", field, m.AlphaMode)
	}
	pbr := field + ".pbrMetallicRoughness"
	if err := cmp.Or(
		fill(m.BaseColor[:], in.PBR.BaseColorFactor, pbr+".baseColorFactor"),
		fill(m.Emissive[:], in.EmissiveFactor, field+".emissiveFactor"),
		p.addSlot(&m, pbr, "baseColorTexture", in.PBR.BaseColorTexture),
		p.addSlot(&m, pbr, "metallicRoughnessTexture", in.PBR.MetallicRoughnessTexture),
		p.addSlot(&m, field, "normalTexture", in.NormalTexture),
		p.addSlot(&m, field, "occlusionTexture", in.OcclusionTexture),
		p.addSlot(&m, field, "emissiveTexture", in.EmissiveTexture),
	); err != nil {
		return m, err
	}
	for _, name := range slices.Sorted(maps.Keys(in.Extensions)) {
		if err := p.addExtensionSlots(&m, field+".extensions", name, in.Extensions[name]); err != nil {
			return m, err
		}
	}
	err := m.applyFactors(field+".extensions.", in)
	return m, err
}

// addExtensionSlots finds textures by glTF's convention for their names, so
// that extensions unknown here count too.
func (p *parser) addExtensionSlots(m *Material, field, name string, body json.RawMessage) error {
	if body[0] != '{' {
		return nil
	}
	var members extensions
	if err := decodeJSON(field+"."+name, body, &members); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if !strings.HasSuffix(key, "Texture") || members[key][0] != '{' {
			continue
		}
		slot := name + "." + key
		var ref textureRef
		if err := decodeJSON(field+"."+slot, members[key], &ref); err != nil {
			return err
		}
		if err := p.addSlot(m, field, slot, &ref); err != nil {
			return err
		}
	}
	return nil
}

// applyFactors folds in the extensions that can be told in core terms.
func (m *Material) applyFactors(prefix string, in *material) error {
	var factors struct {
		EmissiveStrength, GlossinessFactor *float32
		DiffuseFactor                      []float32
	}
	for _, name := range []string{"KHR_materials_emissive_strength", specGloss} {
		if body := in.Extensions[name]; body != nil {
			if err := decodeJSON(prefix+name, body, &factors); err != nil {
				return err
			}
		}
	}
	for i := range m.Emissive {
		m.Emissive[i] *= or(factors.EmissiveStrength, 1)
	}
	if in.Extensions[specGloss] == nil || in.PBR.BaseColorFactor != nil || in.PBR.BaseColorTexture != nil {
		return nil
	}
	m.Metallic, m.Roughness = 0, 1-or(factors.GlossinessFactor, 1)
	if diffuse, ok := m.Slots[specGloss+".diffuseTexture"]; ok {
		m.Slots["baseColorTexture"] = diffuse
	}
	return fill(m.BaseColor[:], factors.DiffuseFactor, prefix+specGloss+".diffuseFactor")
}
