package check

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/loader"
)

// foreignKind is a kind of asset that people ship. It is consulted only for a file
// that the loader has declined, so a reader in the loader always comes first.
type foreignKind struct {
	name       string
	extensions string
	magics     []string                 // a ? stands for any byte
	shape      func(head []byte) *shape // nil if the header does not simply give one
}

var foreignKinds = []foreignKind{
	{"EXR", ".exr", []string{"v/1\x01"}, exrShape},
	{"PVR", ".pvr", []string{"PVR\x03"}, pvrShape},
	{"CRN", ".crn", []string{"Hx\x00"}, crnShape},
	{"PSD", ".psd .psb", []string{"8BPS"}, psdShape},
	{"QOI", ".qoi", []string{"qoif"}, qoiShape},
	{"GIF", ".gif", []string{"GIF87a", "GIF89a"}, gifShape},
	{"AVIF", ".avif", []string{"????ftypavi"}, nil},
	{"BMP", ".bmp", nil, nil}, // the loader reads most of these two
	{"TIFF", ".tif .tiff", nil, nil},
	{"HEIF", ".heic .heif", []string{"????ftypheic"}, nil},
	{"JPEG XL", ".jxl", []string{"????JXL "}, nil},
	{"JPEG 2000", ".jp2", []string{"????jP  "}, nil},
	{"Netpbm", ".pbm .pgm .ppm .pfm", nil, nil},
	{"PKM", ".pkm", []string{"PKM ?0"}, nil},
	{"VTF", ".vtf", []string{"VTF\x00"}, nil},
	{"XCF", ".xcf", []string{"gimp xcf "}, nil},
	{"OBJ", ".obj", nil, nil},
	{"FBX", ".fbx", []string{"Kaydara FBX Binary"}, nil},
	{"COLLADA", ".dae", nil, nil},
	{"USD", ".usd .usda .usdc .usdz", []string{"PXR-USDC"}, nil},
	{"Blender", ".blend", []string{"BLENDER"}, nil},
	{"Draco", ".drc", []string{"DRACO"}, nil},
	{"PLY", ".ply", []string{"ply\nformat "}, nil},
	{"STL", ".stl", nil, nil},
	{"3DS", ".3ds", nil, nil},
	{"Alembic", ".abc", []string{"Ogawa"}, nil},
	{"MagicaVoxel", ".vox", nil, nil},
	{"Gaussian splat", ".splat .spz", nil, nil},
	{"PCX", ".pcx", nil, nil},
	{"SVG", ".svg", nil, nil},
	{"Cocos CCZ", ".ccz", []string{"CCZ!"}, nil},
}

func (k *foreignKind) starts(head []byte) bool {
	return slices.ContainsFunc(k.magics, func(magic string) bool {
		for i := range len(magic) {
			if i >= len(head) || magic[i] != '?' && magic[i] != head[i] {
				return false
			}
		}
		return true
	})
}

// foreignKindOf returns the kind of a file by its first bytes or else its name, or nil for one that is no asset.
func foreignKindOf(path string, head []byte) *foreignKind {
	// Text may start with any word, so only binary content speaks for itself.
	binary := bytes.IndexByte(head, 0) >= 0
	i := slices.IndexFunc(foreignKinds, func(k foreignKind) bool { return binary && k.starts(head) })
	if i < 0 {
		extension := strings.ToLower(filepath.Ext(path))
		if extension == ".obj" && binary {
			return nil // a compiler's object file
		}
		i = slices.IndexFunc(foreignKinds, func(k foreignKind) bool { return slices.Contains(strings.Fields(k.extensions), extension) })
	}
	if i >= 0 {
		return &foreignKinds[i]
	}
	// Servers keep assets packed, under names such as sky.ktx2.gz.
	if outer := filepath.Ext(path); slices.Contains([]string{".gz", ".br", ".zst", ".xz", ".lz4"}, strings.ToLower(outer)) {
		if inner := strings.TrimSuffix(path, outer); loader.Recognizes(inner) || foreignKindOf(inner, nil) != nil {
			return &foreignKind{name: "packed"}
		}
	}
	return nil
}

// inspectForeign looks at a regular file that the loader has declined. It returns the
// kind of asset, if it is one, and an outline if the header gives its size.
func inspectForeign(path string) (*foreignKind, *loader.Outline) {
	const headSize = 8 << 10
	var head []byte
	if f, err := os.Open(path); err == nil {
		head, _ = io.ReadAll(io.LimitReader(f, headSize)) // what cannot be read is told by its name
		f.Close()
	}
	kind := foreignKindOf(path, head)
	if kind == nil {
		return nil, nil
	}
	p, ok := kind.part(filepath.ToSlash(path), head)
	if !ok {
		return kind, nil
	}
	return kind, &loader.Outline{Parts: []loader.Part{p}, Files: []string{path}}
}
