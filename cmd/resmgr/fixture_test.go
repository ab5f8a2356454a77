package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// pngCommand is `png FILE SIDE SEED`: equal sides and seeds give equal images.
func pngCommand(ts *testscript.TestScript, _ bool, args []string) {
	side, err := strconv.Atoi(args[1])
	ts.Check(err)
	var seed [32]byte
	copy(seed[:], args[2])
	img := image.NewNRGBA(image.Rect(0, 0, side, side))
	_, err = rand.NewChaCha8(seed).Read(img.Pix)
	ts.Check(err)
	var file bytes.Buffer
	ts.Check((&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, img))
	writeFile(ts, args[0], file.Bytes())
}

// ddsCommand is `dds FILE SIDE SEED`.
func ddsCommand(ts *testscript.TestScript, _ bool, args []string) {
	side, err := strconv.Atoi(args[1])
	ts.Check(err)
	writeFile(ts, args[0], dds(side, side*side/2, args[2]))
}

// dds returns a BC1 file of one level, whose payload ends in seed and is otherwise zero.
func dds(side, payload int, seed string) []byte {
	file := make([]byte, 128+payload)
	copy(file, "DDS ")
	for offset, v := range map[int]int{4: 124, 8: 0x1007, 12: side, 16: side, 76: 32, 80: 4, 108: 0x1000} {
		binary.LittleEndian.PutUint32(file[offset:], uint32(v))
	}
	copy(file[84:], "DXT1")
	copy(file[len(file)-len(seed):], seed)
	return file
}

// sceneCommand is `scene FILE.gltf IMAGE`: one triangle, in FILE.bin, with IMAGE as its base colour.
func sceneCommand(ts *testscript.TestScript, _ bool, args []string) {
	bin := strings.TrimSuffix(args[0], ".gltf") + ".bin"
	positions, err := binary.Append(nil, binary.LittleEndian, []float32{0, 0, 0, 1, 0, 0, 0, 1, 0})
	ts.Check(err)
	writeFile(ts, bin, positions)
	writeFile(ts, args[0], fmt.Appendf(nil, `{
		"asset": {"version": "2.0"},
		"buffers": [{"uri": %q, "byteLength": 36}],
		"bufferViews": [{"buffer": 0, "byteLength": 36, "target": 34962}],
		"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}],
		"images": [{"uri": %q}],
		"textures": [{"source": 0}],
		"materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
		"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
		"nodes": [{"mesh": 0}],
		"scenes": [{"nodes": [0]}]
	}`, filepath.Base(bin), args[1]))
}

func writeFile(ts *testscript.TestScript, name string, data []byte) {
	path := ts.MkAbs(name)
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o750))
	ts.Check(os.WriteFile(path, data, 0o600))
}
