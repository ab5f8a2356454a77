package loader_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/loader"
)

// meshoptTriangle is the triangle in real streams, with no fallback. Edits are pairs of old and new text.
func meshoptTriangle(edits ...string) fstest.MapFS {
	// Version 1, with every plane literal, and a tail whose baseline is zero.
	const stride = 20
	vertices := []byte{0xa1, 0xff, 0xff, 0xff, 0xff, 0xff}
	for k := range stride {
		var last byte
		for at := k; at < len(fixture.Vertices); at += stride {
			delta := int8(fixture.Vertices[at] - last)
			vertices, last = append(vertices, byte(delta<<1^delta>>7)), fixture.Vertices[at]
		}
	}
	vertices = append(vertices, make([]byte, stride+stride/4)...)
	// One explicit triangle, whose corners are 2, 1 and 0.
	indices := append([]byte{0xe1, 0xff, 0xff, 4, 1, 1}, make([]byte, 16)...)

	files := fixture.Triangle(
		`{"buffer":0,"byteLength":60,`, `{"buffer":2,"byteLength":60,"extensions":{"KHR_meshopt_compression":
			{"buffer":1,"byteLength":91,"byteStride":20,"count":3,"mode":"ATTRIBUTES"}},`,
		`{"buffer":0,"byteOffset":60,"byteLength":3`, `{"buffer":2,"byteOffset":60,"byteLength":6,"extensions":{"EXT_meshopt_compression":
			{"buffer":1,"byteOffset":91,"byteLength":22,"byteStride":2,"count":3,"mode":"TRIANGLES"}}`,
		`5121`, `5123`)
	text := fmt.Sprintf(`%s,{"byteLength":113,"uri":"packed.bin"},{"byteLength":66}]}`, bytes.TrimSuffix(files["scene.gltf"].Data, []byte("]}")))
	files["scene.gltf"].Data = []byte(strings.NewReplacer(edits...).Replace(text))
	files["packed.bin"] = &fstest.MapFile{Data: slices.Concat(vertices, indices)}
	return files
}

func TestMeshoptNeedsNoDecoder(t *testing.T) {
	m := onSim(t)
	damaged := meshoptTriangle()
	damaged["packed.bin"].Data[0] = 0
	_, err := loader.LoadFS(m, damaged, "scene.gltf", loader.Options{})
	refused(t, m, err, "bufferViews[0]", "no known version of ATTRIBUTES")

	huge := meshoptTriangle(`"byteLength":60,`, `"byteLength":2e9,`, `"count":3,"mode":"A`, `"count":1e8,"mode":"A`)
	_, err = loader.LoadFS(m, huge, "scene.gltf", loader.Options{})
	refused(t, m, err, "bufferViews[0].extensions.KHR_meshopt_compression: byteLength is 91, but a count of 100000000 needs")

	a := keep(t, must(loader.LoadFS(m, meshoptTriangle(), "scene.gltf", loader.Options{})))
	checkTriangle(t, m, a)
	verify(t, m, a)
}
