package loader

import (
	"errors"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/loader/internal/gltf"
)

// Asset is what one file became. It owns its handles: Retain one to keep it past Release.
type Asset struct {
	// Textures are in the order in which materials first use them.
	Textures []Texture
	// Buffers hold the vertices and indices of every mesh.
	Buffers []Buffer

	// Draws lists the default scene's primitives in the order of its nodes.
	Draws []Draw
	// Materials are the file's, then glTF's default one if a primitive has none.
	Materials []Material
	// Bounds holds every draw, in world space.
	Bounds Bounds

	// Files lists each file that was read, the one asked for first: paths for
	// os.Open after Load, and names in the file system after LoadFS.
	Files []string
	// Warnings tell what was left out or replaced. Each names the file.
	Warnings []string

	m      *resmgr.Manager
	unload func() error // ends the SceneLoad that it came from, if any
}

// Texture is an image, or what a texture file holds.
type Texture struct {
	Name   string
	Handle resmgr.Texture
	// Source gives all levels, tightly packed. Each call reads the file again,
	// and decodes all of a picture, so ask for everything at once.
	Source resmgr.Source
}

// Buffer is geometry, usable for both vertices and indices.
type Buffer struct {
	Name   string
	Handle resmgr.Buffer
	Size   uint64
	// Source gives the content. Each call reads the scene's files again.
	Source resmgr.Source
}

// describe fills in all but the resources, which must have been made.
func (a *Asset) describe(path string, scene *gltf.Scene) {
	a.addMaterials(scene)
	a.addDraws(scene)
	for _, w := range scene.Warnings {
		a.Warnings = append(a.Warnings, path+": "+w)
	}
}

// Release releases every handle, even if some fail. As with any handle, a
// second release gives resmgr.ErrStaleHandle.
func (a *Asset) Release() error {
	if a == nil {
		return nil
	}
	var errs []error
	for _, t := range a.Textures {
		errs = append(errs, a.m.Release(t.Handle))
	}
	for _, b := range a.Buffers {
		errs = append(errs, a.m.Release(b.Handle))
	}
	if a.unload != nil {
		errs = append(errs, a.unload())
	}
	return errors.Join(errs...)
}
