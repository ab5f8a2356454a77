//go:build linux && cgo

package examples

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/resmgr/resmgr"
)

// A tile is a square of the fixture scene that shows one feature of glTF.
type tile struct {
	name     string
	material string // JSON members
	// attributes are JSON members, besides POSITION and TEXCOORD_0.
	attributes string
	node       string // JSON members, besides its place
}

const (
	tilesAcross = 4
	tilePitch   = 2.5 // a tile reaches 1 from its middle

	unlit     = `,"extensions":{"KHR_materials_unlit":{}}`
	matte     = `"pbrMetallicRoughness":{"baseColorFactor":[0.5,0.5,0.5,1],"metallicFactor":0}`
	blue      = `"pbrMetallicRoughness":{"baseColorFactor":[0,0,1,1]}` + unlit
	halfWhite = `"pbrMetallicRoughness":{"baseColorFactor":[1,1,1,0.5]}` + unlit
	normals   = `,"NORMAL":2`
	turned    = `,"rotation":[0,1,0,0]`
)

// Texture 0 is red and green over blue and white. Texture 1 is a normal that leans up and to the right.
var tiles = [tilesAcross * tilesAcross]tile{
	{name: "texture", material: `"pbrMetallicRoughness":{"baseColorTexture":{"index":0}}` + unlit},
	{name: "second UV set", material: `"pbrMetallicRoughness":{"baseColorTexture":{"index":0,"texCoord":1}}` + unlit, attributes: `,"TEXCOORD_1":5`},
	{name: "UV transform", material: `"pbrMetallicRoughness":{"baseColorTexture":{"index":0,"extensions":{"KHR_texture_transform":{"offset":[0.5,0]}}}}` + unlit},
	{name: "vertex colour", material: `"name":"plain"` + unlit, attributes: `,"COLOR_0":4`},

	{name: "opaque", material: halfWhite},
	{name: "masked out", material: halfWhite + `,"alphaMode":"MASK","alphaCutoff":0.6`},
	{name: "blended", material: halfWhite + `,"alphaMode":"BLEND"`},
	{name: "emissive", material: `"pbrMetallicRoughness":{"baseColorFactor":[0,0,0,1]},"emissiveFactor":[1,1,0],"emissiveTexture":{"index":0}`},

	{name: "back face", material: blue, node: turned},
	{name: "double-sided", material: matte + `,"doubleSided":true`, attributes: normals, node: turned},
	{name: "mirrored", material: matte, attributes: normals, node: `,"scale":[-1,1,1]`},
	{name: "metal", material: `"pbrMetallicRoughness":{"baseColorFactor":[0.5,0.5,0.5,1],"metallicRoughnessTexture":{"index":1}}`, attributes: normals},

	{name: "lit", material: matte, attributes: normals},
	{name: "no normals", material: matte},
	{name: "normal map", material: matte + `,"normalTexture":{"index":1}`, attributes: normals + `,"TANGENT":3`},
	{name: "no tangents", material: matte + `,"normalTexture":{"index":1}`, attributes: normals},
}

// tileMiddle is where tile i stands in the plane z = 0.
func tileMiddle(i int) (x, y float64) {
	const middle = (tilesAcross - 1) / 2.0
	return (float64(i%tilesAcross) - middle) * tilePitch, (middle - float64(i/tilesAcross)) * tilePitch
}

// writeFixture writes the scene of tiles, and returns its path.
func writeFixture(t *testing.T) string {
	t.Helper()
	var data []byte
	var views, accessors, materials, meshes, nodes, roots []string
	accessor := func(members string, content []byte) {
		accessors = append(accessors, fmt.Sprintf(`{"bufferView":%d,%s}`, len(views), members))
		views = append(views, fmt.Sprintf(`{"buffer":0,"byteOffset":%d,"byteLength":%d}`, len(data), len(content)))
		data = append(data, content...)
	}
	const floats = `"count":4,"componentType":5126,"type":`
	accessor(floats+`"VEC3","min":[-1,-1,0],"max":[1,1,0]`, resmgr.Bytes([]float32{-1, 1, 0, -1, -1, 0, 1, 1, 0, 1, -1, 0}))
	accessor(floats+`"VEC2"`, resmgr.Bytes([]float32{0, 0, 0, 1, 1, 0, 1, 1}))
	accessor(floats+`"VEC3"`, bytes.Repeat(resmgr.Bytes([]float32{0, 0, 1}), 4))
	accessor(floats+`"VEC4"`, bytes.Repeat(resmgr.Bytes([]float32{1, 0, 0, 1}), 4))
	accessor(`"count":4,"componentType":5121,"normalized":true,"type":"VEC4"`, bytes.Repeat([]byte{255, 0, 255, 255}, 4))
	accessor(`"count":4,"componentType":5123,"normalized":true,"type":"VEC2"`, bytes.Repeat(resmgr.Bytes([]uint16{0x4000, 0xc000}), 4))
	accessor(`"count":6,"componentType":5123,"type":"SCALAR"`, resmgr.Bytes([]uint16{0, 1, 2, 2, 1, 3}))

	for i, tile := range tiles {
		x, y := tileMiddle(i)
		materials = append(materials, "{"+tile.material+"}")
		meshes = append(meshes, fmt.Sprintf(`{"primitives":[{"material":%d,"indices":6,"attributes":{"POSITION":0,"TEXCOORD_0":1%s}}]}`, i, tile.attributes))
		nodes = append(nodes, fmt.Sprintf(`{"name":%q,"mesh":%d,"translation":[%g,%g,0]%s}`, tile.name, i, x, y, tile.node))
		roots = append(roots, fmt.Sprint(i))
	}
	uri := func(content []byte) string {
		return "data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString(content)
	}
	square := func(side int, texels ...byte) string {
		var file bytes.Buffer
		must(t, png.Encode(&file, &image.NRGBA{Pix: texels, Stride: 4 * side, Rect: image.Rect(0, 0, side, side)}))
		return uri(file.Bytes())
	}
	list := func(items []string) string { return strings.Join(items, ",") }
	document := fmt.Sprintf(`{"asset":{"version":"2.0"},"extensionsUsed":["KHR_materials_unlit","KHR_texture_transform"],
		"scenes":[{"nodes":[%s]}],"nodes":[%s],"meshes":[%s],"materials":[%s],"accessors":[%s],"bufferViews":[%s],
		"buffers":[{"byteLength":%d,"uri":%q}],"images":[{"uri":%q},{"uri":%q}],
		"samplers":[{"magFilter":9728,"minFilter":9728}],"textures":[{"source":0,"sampler":0},{"source":1}]}`,
		list(roots), list(nodes), list(meshes), list(materials), list(accessors), list(views), len(data), uri(data),
		square(2, 255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255), square(1, 185, 210, 205, 255))

	path := filepath.Join(t.TempDir(), "tiles.gltf")
	must(t, os.WriteFile(path, []byte(document), 0o666))
	return path
}
