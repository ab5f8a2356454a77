package formats

import "strings"

// Slots are the short names of the material slots that glTF and Khronos's extensions have.
var Slots = []string{
	"base_color", "metallic_roughness", "normal", "occlusion", "emissive",
	"anisotropy", "clearcoat", "clearcoat_normal", "clearcoat_roughness", "diffuse_transmission", "diffuse_transmission_color",
	"iridescence", "iridescence_thickness", "sheen_color", "sheen_roughness", "specular", "specular_color",
	"specular_glossiness", "thickness", "transmission",
}

// SlotKey is alike for a slot's short name and glTF's, with or without its extension.
func SlotKey(name string) string {
	name = name[strings.LastIndexByte(name, '.')+1:]
	name = strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(name), "_", ""), "texture")
	if name == "diffuse" { // it stands in for the base colour
		return "basecolor"
	}
	return name
}
