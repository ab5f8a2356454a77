package loader

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/formats/shipping"
	"github.com/resmgr/resmgr/loader/internal/files"
	"github.com/resmgr/resmgr/loader/internal/gltf"
	"github.com/resmgr/resmgr/loader/internal/texels"
	"github.com/resmgr/resmgr/pixel"
)

// Virtual describes a KTX2 or DDS file for m.NewVirtualTexture, whose tiles then come straight from
// the file. They hold what Load would make of it. Only the header is read, so the file may be of any size.
//
// One that is supercompressed, a cube or 3D gives errors.ErrUnsupported. Once the file
// has changed, the descriptor's Read gives resmgr.ErrSourceChanged. Nothing is held open.
func Virtual(m *resmgr.Manager, path string, opts Options) (resmgr.VirtualDesc, error) {
	tree, err := files.OnDisk(path, "")
	if err != nil {
		return resmgr.VirtualDesc{}, fmt.Errorf("%s: %w", path, err)
	}
	return virtual(m, tree, path, opts)
}

// VirtualFS is Virtual for a file of fsys, which must be an io.ReaderAt, as those of a zip archive are not.
func VirtualFS(m *resmgr.Manager, fsys fs.FS, name string, opts Options) (resmgr.VirtualDesc, error) {
	tree, err := files.InFS(fsys, name, "")
	if err != nil {
		return resmgr.VirtualDesc{}, fmt.Errorf("%s: %w", name, err)
	}
	return virtual(m, tree, name, opts)
}

func virtual(m *resmgr.Manager, tree *files.Tree, path string, opts Options) (resmgr.VirtualDesc, error) {
	var t *tiledFile
	err := errNilManager
	if m != nil {
		err = opts.ownRules()
	}
	if err == nil {
		t, err = newOrigin(m, tree, path, opts).openTiled()
	}
	if err != nil {
		return resmgr.VirtualDesc{}, fmt.Errorf("%s: %w", path, err)
	}
	d := &t.plan
	return resmgr.VirtualDesc{
		Name: d.Name, Category: d.Category, Priority: opts.Priority, Format: d.Format,
		Width: d.Width, Height: d.Height, Layers: d.Layers, Levels: d.Levels, Read: t.read,
	}, nil
}

// tiledFile makes any box of a texture as a load makes the whole. It does not change, and holds nothing open.
type tiledFile struct {
	*origin
	plan  shipping.Plan
	file  *texels.Image
	stamp files.Stamp
}

func (o *origin) openTiled() (*tiledFile, error) {
	f, err := o.tree.Open("")
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if f.Streamed {
		return nil, fmt.Errorf("it cannot be read by tile: its file system gives no random access: %w", errors.ErrUnsupported)
	}
	image := gltf.Image{Linear: o.opts.Linear}
	file, err := texels.OpenToCrop(f, f.Size(), image.Linear)
	if err != nil {
		return nil, err
	}
	plan := o.plan(o.imageSource(image, file.Header))
	if plan.Data {
		if err := file.AsData(); err != nil {
			return nil, err
		}
	}
	if plan.Dropped >= file.Levels || !blocksAlign(file.Format, plan.Format) {
		return nil, fmt.Errorf("it cannot be read by tile: its %d×%d texels of %v would have to become %d×%d of %v: %w",
			file.Width, file.Height, file.Format, plan.Width, plan.Height, plan.Format, errors.ErrUnsupported)
	}
	t := &tiledFile{origin: o, file: file, plan: plan, stamp: f.Stamp()}
	return t, t.box(f, resmgr.Region{Width: 1, Height: 1}).reshape.Check()
}

// blocksAlign reports whether the tiles of one format start on the blocks of another. A tile is a power of two of its own blocks.
func blocksAlign(file, device pixel.Format) bool {
	fileWidth, fileHeight, _ := file.Block()
	width, height, _ := device.Block()
	const leastBlocks = 64 // across and down a tile
	return leastBlocks*width%fileWidth == 0 && leastBlocks*height%fileHeight == 0
}

// box returns a box of one level and layer as a small texture of its own.
func (t *tiledFile) box(f *files.File, at resmgr.Region) opened {
	file := t.file.Crop(f, at.Level+t.plan.Dropped, at.Layer, at.X, at.Y, at.Width, at.Height)
	r := &recipe{origin: t.origin, header: file.Header, plan: t.plan}
	r.plan.Dropped, r.plan.Levels = 0, 1
	r.reshape = texels.NewReshape(r.header, r.plan)
	if r.header.Basis.Kind == texels.NotBasis && r.header.Format.Compressed() && !r.plan.Read.Compressed() {
		r.decompress()
	}
	return r.with(file)
}

// check returns an error unless a box starts on a block, lies in one level and layer, and takes size bytes.
func (t *tiledFile) check(at resmgr.Region, size int) error {
	p := &t.plan
	inside := func(start, length, end int) bool { return start >= 0 && length > 0 && length <= end-start }
	aligned := func(f pixel.Format) bool {
		width, height, _ := f.Block()
		return at.X%width == 0 && at.Y%height == 0
	}
	if inside(at.Level, 1, p.Levels) && inside(at.Layer, 1, p.Layers) && aligned(p.Format) && aligned(t.file.Format) &&
		inside(at.X, at.Width, pixel.LevelExtent(p.Width, at.Level)) && inside(at.Y, at.Height, pixel.LevelExtent(p.Height, at.Level)) {
		if need, _ := p.Format.LevelSize(at.Width, at.Height, 1); need == uint64(size) {
			return nil
		}
	}
	return fmt.Errorf("%d bytes of %+v are no box of its blocks: %w", size, at, resmgr.ErrInvalid)
}

func (t *tiledFile) read(dst []byte, at resmgr.Region) error {
	err := t.check(at, len(dst))
	if err == nil {
		err = t.fill(dst, at)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", t.name, err)
	}
	return nil
}

func (t *tiledFile) fill(dst []byte, at resmgr.Region) error {
	f, err := t.tree.Open("")
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = t.box(f, at).ReadAt(dst, 0)
	// Asking afterwards also finds a change during the read, and explains a read that fell short.
	if f.Stamp() != t.stamp || f.Changed() {
		return fmt.Errorf("its size or time is not what it was when it was opened: %w", resmgr.ErrSourceChanged)
	}
	return err
}
