// Package stream is the parts of streaming that need no device: how a resource
// divides into levels, when it may grow, and the reading of its Source.
package stream

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/internal/record/dedup"
)

// ErrSourceChanged is exported by package resmgr.
var ErrSourceChanged = errors.New("its source has changed since it was made")

// A texture's tail is its levels of at most this many texels a side.
const tailSide = 32

// Levels is how a resource can shrink. Its native object holds the levels from
// some top on, and at a top of Floor it is evicted.
//
// A sampled texture then shows its tail. A buffer, or a texture for storage or
// rendering, has no tail and a Floor of 1: it is there whole or not at all.
type Levels struct {
	Spec   driver.Spec // of all of it
	Floor  int
	Tailed bool
}

// LevelsOf divides a resource. It reports false if evicting could not shrink it.
func LevelsOf(spec *driver.Spec) (Levels, bool) {
	l := Levels{Spec: *spec, Floor: 1}
	// Passes address the texels of storage and attachments by number, so even an Immutable one cannot lose levels.
	if spec.Shape != driver.Buffer && spec.Usage&(driver.RenderTarget|driver.Storage) == 0 && spec.VulkanUsage == 0 {
		l.Floor, l.Tailed = 0, true
		for l.Floor < int(spec.Levels)-1 && max(spec.Width, spec.Height, spec.Depth)>>l.Floor > tailSide {
			l.Floor++
		}
	}
	return l, l.Floor > 0 && spec.Copyable() && !formats.Planar(spec.Format)
}

// Offset returns where the content of a top level starts.
func (l *Levels) Offset(top int) uint64 {
	if !l.Tailed && top > 0 {
		return l.Spec.Size
	}
	return l.Spec.LevelOffset(top)
}

// SizeFrom estimates what the resource takes, beside its tail, from a top level on.
func (l *Levels) SizeFrom(top int) uint64 {
	if top >= l.Floor {
		return 0
	}
	return l.Spec.Size - l.Offset(top)
}

// Hash hashes each level that can be evicted.
func (l *Levels) Hash(content []byte) []dedup.Content {
	hashes := make([]dedup.Content, l.Floor)
	for level := range hashes {
		hashes[level] = dedup.Of(content[l.Offset(level):l.Offset(level+1)])
	}
	return hashes
}

// Read fills dst with whole levels from top on, and checks them against the hashes if there are any.
func (l *Levels) Read(src Source, dst []byte, top int, hashes []dedup.Content) error {
	if err := Read(src, dst, l.Offset(top)); err != nil {
		return err
	}
	for level := top; len(dst) > 0 && hashes != nil; level++ {
		size := l.Offset(level+1) - l.Offset(level)
		if dedup.Of(dst[:size]) != hashes[level] {
			return fmt.Errorf("level %d: %w", level, ErrSourceChanged)
		}
		dst = dst[size:]
	}
	return nil
}
