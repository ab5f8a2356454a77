// Package loader turns glTF 2.0 scenes and PNG and JPEG images into resources
// of a resmgr.Manager, and tells a renderer how to draw them.
//
// Images become RGBA textures with straight alpha and full mip chains, sRGB
// or linear as the material's slot asks. Meshes become a few buffers. All are
// immutable, so the Manager holds identical content once. A load that fails
// releases all that it made.
package loader

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/loader/internal/files"
	"github.com/resmgr/resmgr/loader/internal/gltf"
	"github.com/resmgr/resmgr/loader/internal/sniff"
)

// Options adjusts a load. The zero value suits most.
type Options struct {
	// Category is that of every resource. If it is empty, textures are in
	// "textures" and buffers in "geometry".
	Category string
	// Linear marks a lone image as data, not sRGB colour. In a scene the material's slot decides.
	Linear bool
	// Root is the folder that a scene's URIs must stay in, named in the same
	// way as the scene. If it is empty, it is the scene's own folder.
	Root string
	// Created, if set, is called on the loading goroutine after each resource is
	// made; an error ends the load. On the render thread, set it to the Manager's
	// Flush, so that a large scene's uploads do not pile up in RAM.
	Created func() error
}

// Recognizes reports whether a file's extension is that of a scene or image
// that Load reads. Load itself goes by content.
func Recognizes(name string) bool {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".gltf", ".glb", ".png", ".jpg", ".jpeg":
		return true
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

// job is one load. Only the caller's goroutine uses it.
type job struct {
	*Asset
	opts  Options
	name  string
	tree  *files.Tree
	store *gltf.Store
}

func load(m *resmgr.Manager, tree *files.Tree, path string, opts Options) (*Asset, error) {
	if m == nil {
		return nil, fmt.Errorf("%s: the Manager is nil", path)
	}
	r := tree.NewReader()
	defer r.Close()
	j := &job{Asset: &Asset{m: m}, opts: opts, name: filepath.ToSlash(filepath.Clean(path)), tree: tree, store: gltf.NewStore(r.Open)}
	scene, err := j.parse()
	if err == nil {
		err = j.addBuffers(scene.Buffers)
	}
	if err == nil {
		err = j.addTextures(scene.Images, decodeWindow)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), j.Release())
	}
	j.addMaterials(scene)
	j.addDraws(scene)
	j.Files = r.Paths
	for _, w := range scene.Warnings {
		j.Warnings = append(j.Warnings, path+": "+w)
	}
	return j.Asset, nil
}

// parse treats a lone image as a scene that holds nothing else.
func (j *job) parse() (*gltf.Scene, error) {
	whole, err := j.store.Whole("", "")
	if err != nil {
		return nil, err
	}
	head, err := j.store.Head(whole)
	if err != nil {
		return nil, err
	}
	switch sniff.Of(head) {
	case sniff.PNG, sniff.JPEG:
		return &gltf.Scene{Images: []gltf.Image{{Span: whole, Linear: j.opts.Linear}}}, nil
	case sniff.GLB, sniff.JSON:
		return gltf.Parse(j.store)
	}
	return nil, sniff.Refuse(head, "a glTF scene or a PNG or JPEG image")
}

func (j *job) created() error {
	if j.opts.Created == nil {
		return nil
	}
	return j.opts.Created()
}

// newSource names a part of the asset; the empty part is the file itself.
func (j *job) newSource(part string, build func(*gltf.Store) ([]byte, error)) *source {
	s := &source{name: j.name, tree: j.tree, build: build}
	if part != "" {
		s.name += "#" + part
	}
	return s
}

func (j *job) addBuffers(buffers []*gltf.Buffer) error {
	for i, b := range buffers {
		content, err := b.Build(j.store)
		if err == nil {
			err = b.Inspect(content)
		}
		if err != nil {
			return err
		}
		part := "geometry"
		if len(buffers) > 1 {
			part = fmt.Sprintf("geometry[%d]", i)
		}
		src := j.newSource(part, b.Build)
		drop := src.lend(content)
		h, err := j.m.NewBufferFrom(resmgr.BufferDesc{
			Name: src.name, Category: cmp.Or(j.opts.Category, "geometry"),
			Size: uint64(b.Size), Usage: resmgr.Vertex | resmgr.Index, Immutable: true,
		}, src)
		drop()
		if err != nil {
			return err
		}
		j.Buffers = append(j.Buffers, Buffer{Name: src.name, Handle: h, Size: uint64(b.Size), Source: src})
		if err := j.created(); err != nil {
			return err
		}
	}
	return nil
}
