package gltf

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/resmgr/resmgr/internal/dev/fixture"
)

func storeOf(files fstest.MapFS, name string) *Store {
	return NewStore(func(path string) (*io.SectionReader, error) {
		if path == "" {
			path = name
		}
		f := files[path]
		if f == nil {
			return nil, fs.ErrNotExist
		}
		return io.NewSectionReader(bytes.NewReader(f.Data), 0, int64(len(f.Data))), nil
	})
}

// build does all that a load does with a scene, short of decoding images.
func build(files fstest.MapFS, name string) (*Scene, [][]byte, error) {
	store := storeOf(files, name)
	store.Codecs = Codecs{
		Draco:   func([]byte, []uint32, []DracoAttribute) error { return nil },
		Meshopt: func(dst, src []byte, _ int, _, _ string) error { copy(dst, src); return nil },
	}
	scene, err := Parse(store)
	if err != nil {
		return nil, nil, err
	}
	var contents [][]byte
	for _, b := range scene.Buffers {
		content, err := b.Build(store)
		if err == nil {
			err = b.Inspect(content)
		}
		if err != nil {
			return nil, nil, err
		}
		contents = append(contents, content)
	}
	return scene, contents, nil
}

func mustBuild(t *testing.T, files fstest.MapFS) (*Scene, [][]byte) {
	t.Helper()
	scene, contents, err := build(files, "scene.gltf")
	if err != nil {
		t.Fatal(err)
	}
	return scene, contents
}

func values(contents [][]byte, s *Stream) (out []float32) {
	size := int(componentSizes[integer(s.ComponentType)])
	for i := range s.Count * s.Components {
		at := int(s.Offset) + i/s.Components*s.Stride + i%s.Components*size
		out = append(out, floatAt(contents[s.Buffer][at:], s.ComponentType, s.Normalized))
	}
	return out
}

// points is a scene of one POSITION accessor.
func points(accessor, views string, data ...[]byte) fstest.MapFS {
	bin := bytes.Join(data, nil)
	return fstest.MapFS{"scene.gltf": {Data: fmt.Appendf(nil, `{"asset":{"version":"2.0"},"nodes":[{"mesh":0}],
		"meshes":[{"primitives":[{"mode":0,"attributes":{"POSITION":0}}]}],"accessors":[{"type":"VEC3",%s}],
		"bufferViews":[%s],"buffers":[{"byteLength":%d,"uri":%q}]}`, accessor, views, len(bin), fixture.DataURI(bin))}}
}

func TestAccessorsAreUnpacked(t *testing.T) {
	const (
		floats = `"componentType":5126,"count":3,`
		sparse = `"sparse":{"count":2,"indices":{"bufferView":1,"componentType":5123},"values":{"bufferView":2}}`
		views  = `{"buffer":0,"byteLength":48,"byteStride":16},{"buffer":0,"byteOffset":48,"byteLength":4},{"buffer":0,"byteOffset":52,"byteLength":24,"byteStride":16}`
	)
	base, overrides := fixture.Pack[float32](1, 2, 3, -1, 4, 5, 6, -1, 7, 8, 9, -1), fixture.Pack[float32](11, 12, 13, 21, 22, 23)
	for name, c := range map[string]struct {
		files fstest.MapFS
		want  []float32
	}{
		"sparse with no view, beside a view 0": {
			points(floats+sparse, views, base, fixture.Pack[uint16](0, 2), overrides), []float32{11, 12, 13, 0, 0, 0, 21, 22, 23}},
		"sparse over a strided view": {
			points(floats+`"bufferView":0,`+sparse, views, base, fixture.Pack[uint16](0, 2), overrides), []float32{11, 12, 13, 4, 5, 6, 21, 22, 23}},
		"no view": {points(`"componentType":5126,"count":1.0`, "", base), []float32{0, 0, 0}},
		"misaligned": {
			points(`"componentType":5126,"count":1,"bufferView":0,"byteOffset":1`, `{"buffer":0,"byteLength":13}`, []byte{0}, base), []float32{1, 2, 3}},
		"quantised and unpadded": {
			points(`"componentType":5122,"normalized":true,"count":2,"bufferView":0`, `{"buffer":0,"byteLength":12}`, fixture.Pack[int16](32767, 0, -32768, 0, 32767, 0)),
			[]float32{1, 0, -1, 0, 1, 0}},
	} {
		scene, contents := mustBuild(t, c.files)
		s := scene.Meshes[0][0].Attributes["POSITION"]
		if got := values(contents, s); !slices.Equal(got, c.want) || s.Offset%4 != 0 || s.Stride%4 != 0 {
			t.Errorf("%s: %v at %d, stride %d; want %v, aligned", name, got, s.Offset, s.Stride, c.want)
		}
	}
	_, _, err := build(points(floats+sparse, views, base, fixture.Pack[uint16](0, 3), overrides), "scene.gltf")
	if err == nil || !strings.Contains(err.Error(), "accessors[0].sparse.indices[1] is 3, out of range") {
		t.Errorf("a sparse index past the end: %v", err)
	}
}

func TestLargeGeometryIsSplit(t *testing.T) {
	// Each accessor with no view is 120 MB of zeros, which are planned here and not built.
	text := fmt.Sprintf(`{"asset":{"version":"2.0"},"buffers":[{"byteLength":1000000}],"bufferViews":[{"buffer":0,"byteLength":12}],
		"accessors":[{"bufferView":0,"count":1,%[1]s},{"count":1e7,%[1]s},{"count":1e7,%[1]s}],
		"meshes":[{"primitives":[{"attributes":{"POSITION":0,"_A":1,"_B":2}}]}]}`, `"componentType":5126,"type":"VEC3"`)
	data := fixture.GLB(text, make([]byte, 1e6))
	scene, err := Parse(NewStore(func(string) (*io.SectionReader, error) {
		return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), nil
	}))
	if err != nil {
		t.Fatal(err)
	}
	a, b := scene.Meshes[0][0].Attributes["_A"], scene.Meshes[0][0].Attributes["_B"]
	if len(scene.Buffers) != 2 || a.Buffer != 0 || a.Offset != 16 || b.Buffer != 1 || b.Offset != 0 || scene.Buffers[1].Size != 12e7 {
		t.Errorf("%d buffers, with %+v and %+v", len(scene.Buffers), a, b)
	}
}

func TestBadFieldsAreNamed(t *testing.T) {
	for _, c := range [][3]string{
		{`"2.0"`, `"1.0"`, `asset.version is "1.0"`},
		{`"version":"2.0"`, ``, "not a glTF scene"},
		{`"scene":0`, `"scene":1`, "scene is 1, out of range"},
		{`"scene":0`, `"scene":0,,`, "malformed on line 1"},
		{`"nodes":[0]`, `"nodes":[-1]`, "scenes[0].nodes[0] is -1"},
		{`"children":[1]`, `"children":[2]`, "nodes[0].children[0] is 2"},
		{`"children":[1]`, `"children":[1,1]`, "already a child"},
		{`"children":[1]`, `"children":[0,1]`, "nodes[0].children: the node is its own ancestor"},
		{`"mesh":0`, `"mesh":0,"children":[0]`, "cycle"},
		{`"mesh":0`, `"mesh":1`, "nodes[1].mesh is 1"},
		{`"mesh":0`, `"mesh":0,"skin":0`, "nodes[1].skin is 0"},
		{`[2,2,2]`, `[2,2]`, "nodes[1].scale has 2 numbers, not 3"},
		{`"POSITION":0`, `"POSITION":3`, "primitives[0].attributes.POSITION is 3"},
		{`"POSITION":0`, `"POSITION":1`, "not a VEC3"},
		{`"indices":2`, `"indices":0`, "indices: accessors[0] is not a SCALAR"},
		{`"material":0`, `"material":1`, "primitives[0].material is 1"},
		{`"material":0`, `"mode":7`, "mode is 7"},
		{`"material":0`, `"targets":[{"POSITION":9}]`, "targets[0].POSITION is 9"},
		{`3,"type":"VEC3"`, `2,"type":"VEC3"`, "accessors[2]: index 0 is 2, out of range: meshes[0].primitives[0] has 2 vertices"},
		{`3,"type":"VEC2"`, `2,"type":"VEC2"`, "accessors[1].count is 2, but the primitive has 3"},
		{`"count":3`, `"count":4`, "accessors[0]: byteOffset 0 and count 4"},
		{`"count":3`, `"count":0`, "accessors[0].count is 0"},
		{`"count":3`, `"count":1e30`, "accessors.count must be a whole number"},
		{`"count":3`, `"count":"3"`, "accessors.count must be a whole number"},
		{`"bufferView":0,"componentType":5126,"count":3`, `"componentType":5126,"count":100000000`, "accessors[0] brings the geometry to 1200000000 bytes"},
		{`"bufferView":0`, `"bufferView":3`, "accessors[0].bufferView is 3"},
		{`"byteOffset":12`, `"byteOffset":-4`, "accessors[1]: byteOffset -4"},
		{`5126`, `5127`, "accessors[0].componentType is 5127"},
		{`VEC3`, `VEC5`, `accessors[0].type is "VEC5"`},
		{`"byteStride":20`, `"byteStride":8`, "byteStride is 8"},
		{`"byteStride":20`, `"byteStride":256`, "byteStride is 256"},
		{`"byteOffset":64`, `"byteOffset":65`, "bufferViews[2]: byteOffset 65"},
		{`"buffer":0`, `"buffer":1`, "bufferViews[0].buffer is 1"},
		{`"uri":"mesh.bin",`, ``, "buffers[0] has no uri"},
		{`mesh.bin`, `gone.bin`, `buffers[0].uri "gone.bin": file does not exist`},
		{`mesh.bin`, `data:;base64,AAAA`, "cut off after 3 bytes"},
		{`mesh.bin`, `data:;base64,!!`, "buffers[0].uri: the data URI is corrupt"},
		{`mesh.bin`, `https://assets.invalid/mesh.bin`, "never a network address"},
		{`mesh.bin`, `//assets.invalid/mesh.bin`, "never a network address"},
		{`mesh.bin`, `file:///mesh.bin`, "absolute path"},
		{`mesh.bin`, `%2Fmesh.bin`, "absolute path"},
		{`mesh.bin`, `C:\\mesh.bin`, "absolute path"},
		{`"index":1`, `"index":2`, "materials[0].normalTexture.index is 2"},
		{`"index":1,`, ``, "materials[0].normalTexture.index is missing"},
		{`"source":1`, `"source":2`, "textures[1].source is 2"},
		{`"sampler":0`, `"sampler":1`, "textures[0].sampler is 1"},
		{`"bufferView":2,`, ``, "images[1] has neither"},
		{`"scene":0`, `"extensionsRequired":["ACME_magic"]`, `extensionsRequired[0]: the scene requires "ACME_magic"`},
		{`MASK`, `CLIP`, `alphaMode is "CLIP"`},
	} {
		if _, _, err := build(fixture.Triangle(c[0], c[1]), "scene.gltf"); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s for %s: got %v, want %q", c[1], c[0], err, c[2])
		}
	}
}

func TestCompressedSizesAreKnownWithoutADecoder(t *testing.T) {
	for name, c := range map[string]struct {
		files fstest.MapFS
		size  int64
	}{"Draco": {fixture.Draco(false), 88}} {
		store := storeOf(c.files, "scene.gltf")
		scene, err := Parse(store)
		if err != nil {
			t.Fatal(err)
		}
		_, err = scene.Buffers[0].Build(store)
		for _, err := range []error{err, scene.Missing} {
			if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "Decoders."+name) {
				t.Errorf("%s: got %v", name, err)
			}
		}
		if got := scene.Buffers[0].Size; got != c.size {
			t.Errorf("%s: %d bytes, want %d", name, got, c.size)
		}
	}
}

var inverse = [16]float32{0: 1, 5: 1, 10: 1, 13: -3, 15: 1}

// instanced has a skin, and a node with two instances whose translations are the first two positions.
func instanced() fstest.MapFS {
	files := fixture.Triangle(`"children":[1]}`, `"children":[1],"mesh":0,"skin":0}`, `"scene":0`, `"skins":[{"joints":[1],"inverseBindMatrices":3}]`,
		`"scale":[2,2,2]`, `"scale":[2,2,2],"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":4}}}`,
		`"SCALAR"}`, `"SCALAR"},{"bufferView":3,"componentType":5126,"count":1,"type":"MAT4"},{"bufferView":0,"componentType":5126,"count":2,"type":"VEC3"}`,
		`}],
"buffers":[`, `},{"buffer":1,"byteLength":64}],"buffers":[`)
	text := bytes.TrimSuffix(files["scene.gltf"].Data, []byte("]}"))
	files["scene.gltf"].Data = fmt.Appendf(text, `,{"byteLength":64,"uri":%q}]}`, fixture.DataURI(fixture.Pack(inverse[:]...)))
	return files
}

func TestSkinsAndInstances(t *testing.T) {
	scene, _ := mustBuild(t, instanced())
	if len(scene.Instances) != 3 {
		t.Fatalf("%d instances", len(scene.Instances))
	}
	if s := scene.Instances[0].Skin; !slices.Equal(s.Joints, []int{1}) || s.InverseBind[0] != inverse {
		t.Errorf("skin: %+v", s)
	}
	for i, want := range [][]float32{{10, -6, 0}, {10, 0, 0}, {12, 0, 0}} {
		if got := scene.Instances[i].World[12:15]; !near(got, want...) {
			t.Errorf("instance %d is at %v, want %v", i, got, want)
		}
	}
}

func TestMaterialExtensions(t *testing.T) {
	scene, _ := mustBuild(t, fixture.Triangle(`"materials":[`, `"materials":[{"emissiveFactor":[1,0,0.5],"extensions":{
		"KHR_materials_emissive_strength":{"emissiveStrength":4},"KHR_materials_unlit":{},"ACME_flag":true,
		"KHR_materials_pbrSpecularGlossiness":{"diffuseTexture":{"index":0},"glossinessFactor":0.25},
		"KHR_materials_sheen":{"sheenColorTexture":{"index":1},"sheenRoughnessTexture":{"index":1,
		"extensions":{"KHR_texture_transform":{"offset":[5,6],"rotation":1.5707963267948966,"scale":[2,3],"texCoord":1}}}}}},`))
	m := scene.Materials[0]
	if m.Emissive != [3]float32{4, 0, 2} || !m.Unlit || m.Metallic != 0 || m.Roughness != 0.75 {
		t.Errorf("material: %+v", m)
	}
	for name, linear := range map[string]bool{
		"baseColorTexture": false, specGloss + ".diffuseTexture": false,
		"KHR_materials_sheen.sheenColorTexture": false, "KHR_materials_sheen.sheenRoughnessTexture": true,
	} {
		if s, ok := m.Slots[name]; !ok || scene.Images[s.Image].Linear != linear {
			t.Errorf("%s: present %v, want linear %v", name, ok, linear)
		}
	}
	if s := m.Slots["KHR_materials_sheen.sheenRoughnessTexture"]; s.UVSet != 1 || !near(s.Transform[:], 0, -2, 3, 0, 5, 6) {
		t.Errorf("transformed slot: %+v", s)
	}
}

func near(got []float32, want ...float32) bool {
	return slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 })
}

func TestWorldMatrices(t *testing.T) {
	// The parent turns a quarter about z, which takes the child's step along x to one along y.
	scene, _ := mustBuild(t, fixture.Triangle(`"children"`, `"rotation":[0,0,0.7071,0.7071],"children"`,
		`"scale":[2,2,2]`, `"matrix":[2,0,0,0,0,3,0,0,0,0,4,0,1,0,0,1]`))
	if got := scene.Instances[0].World; !near(got[:], 0, 2, 0, 0, -3, 0, 0, 0, 0, 0, 4, 0, 10, 1, 0, 1) {
		t.Errorf("world is %v", got)
	}
	scene, _ = mustBuild(t, fixture.Triangle(`"mesh":0`, `"mesh":0,"skin":0`, `"scene":0`, `"skins":[{"joints":[0]}]`))
	if got := scene.Instances[0].World; !near(got[:], 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1) {
		t.Errorf("a skinned mesh follows its joint and not its node, but world is %v", got)
	}
}

func FuzzParse(f *testing.F) {
	files := fixture.Triangle()
	for _, name := range []string{"scene.gltf", "embedded.gltf", "scene.glb"} {
		f.Add(files[name].Data)
	}
	f.Add(fixture.Triangle(`"mesh":0`, `"mesh":0,"skin":0`, `"scene":0`, `"skins":[{"joints":[0],"inverseBindMatrices":3}]`,
		`"SCALAR"}`, `"SCALAR"},{"componentType":5126,"count":1,"type":"MAT4"}`,
		`"indices":2`, `"indices":2,"targets":[{"POSITION":0}]`,
		`"doubleSided"`, `"extensions":{"A":{"bTexture":{"index":0}}},"doubleSided"`,
		`"VEC3"`, `"VEC3","sparse":{"count":2,"indices":{"bufferView":1,"componentType":5121},"values":{"bufferView":0}}`)["scene.gltf"].Data)
	for _, more := range []fstest.MapFS{fixture.Draco(false), fixture.Meshopt(false), instanced(),
		fixture.Triangle(`"source":1`, `"source":1,"extensions":{"KHR_texture_basisu":{"source":0},"MSFT_texture_dds":{"source":1}}`)} {
		f.Add(more["scene.gltf"].Data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		files["input"] = &fstest.MapFile{Data: data}
		scene, contents, err := build(files, "input")
		if err != nil {
			return
		}
		// What is accepted must be safe to hand to a GPU.
		for _, p := range slices.Concat(scene.Meshes...) {
			vertices := p.Attributes["POSITION"].Count
			if p.Material >= len(scene.Materials) || p.Indices != nil && slices.Max(values(contents, p.Indices)) >= float32(vertices) {
				t.Fatalf("an index is out of range in %+v", p)
			}
			for name, s := range p.Attributes {
				size := componentSizes[integer(s.ComponentType)]
				end := s.Offset + int64((s.Count-1)*s.Stride) + size*int64(s.Components)
				if s.Count < vertices || s.Stride%4 != 0 || s.Offset%size != 0 || end > int64(len(contents[s.Buffer])) {
					t.Fatalf("%s cannot be read: %+v", name, s)
				}
			}
		}
	})
}
