// Package loader turns glTF 2.0 scenes, texture files (KTX2, KTX, DDS, ASTC, Basis)
// and pictures (PNG, JPEG, WebP, TGA, BMP, TIFF, Radiance HDR) into resources of a
// resmgr.Manager, and tells a renderer how to draw them.
//
// Load and LoadFS return when the resources exist. A Loader works in the
// background, shares what is asked for twice, and can reload changed files.
//
// All resources are immutable, so the Manager holds identical content once. A
// scene that fails to load releases all that it made.
package loader

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/loader/internal/files"
	"github.com/resmgr/resmgr/loader/internal/texels"
)

// Recognizes reports whether a file's extension is that of a scene or image
// that Load reads. Load itself goes by content.
func Recognizes(name string) bool {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".gltf", ".glb", ".png", ".jpg", ".jpeg", ".ktx2", ".ktx", ".dds", ".tga", ".hdr", ".webp", ".astc", ".basis", ".bmp", ".tif", ".tiff":
		return true
	case ".avif":
		return texels.LinkedAVIF != nil
	}
	return false
}

// Load loads the scene or image at path. It is safe from any goroutine.
// An error wraps fs.ErrNotExist for a missing file, errors.ErrUnsupported for
// a missing decoder or extension, and whatever the Manager refused with.
func Load(m *resmgr.Manager, path string, opts Options) (*Asset, error) {
	tree, err := files.OnDisk(path, opts.Root)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return load(m, tree, path, opts)
}

// LoadFS is Load for a file of fsys, which sources go on using until the asset is released.
func LoadFS(m *resmgr.Manager, fsys fs.FS, name string, opts Options) (*Asset, error) {
	tree, err := files.InFS(fsys, name, opts.Root)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return load(m, tree, name, opts)
}

var errNilManager = errors.New("the Manager is nil")

func load(m *resmgr.Manager, tree *files.Tree, path string, opts Options) (*Asset, error) {
	if m == nil {
		return nil, fmt.Errorf("%s: %w", path, errNilManager)
	}
	if err := opts.ownRules(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	a, r := &Asset{m: m}, newOrigin(m, tree, path, opts).read()
	defer r.close()
	scene, err := r.parse()
	if err == nil {
		a.Files = r.files.Paths
		err = a.addResources(r, scene, decodeRoom(m))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), a.Release())
	}
	a.describe(path, scene)
	return a, nil
}
