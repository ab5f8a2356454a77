package loader

import (
	"errors"

	"github.com/resmgr/resmgr"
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

	m *resmgr.Manager
}

// Texture is an image with its full mip chain.
type Texture struct {
	Name   string
	Handle resmgr.Texture
	// Source gives all levels, tightly packed. Each call reads and decodes
	// the file again, so ask for everything at once.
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
	return errors.Join(errs...)
}
