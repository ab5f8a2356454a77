//go:build cgo

package vulkan

import (
	"fmt"
	"sync"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

// sparseTextures is the driver's sparse textures, and the means to bind them.
type sparseTextures struct {
	queue uintptr // 0 if there can be none

	mu     sync.Mutex
	images map[uint64]*sparseImage
	used   uint64 // of the address space

	// The rest belongs to the render thread. Binds are in no order with submits, even on one queue,
	// so each call waits for the semaphore before and signals after. Both are made on first need.
	before, after uint64
	pending       uint64 // the one of them that is signalled, for which the main queue has yet to wait
	binds         vk.Binds
}

type sparseImage struct {
	spec  driver.Spec
	space uint64
	tails []vk.Opaque
}

var _ driver.Sparser = (*Driver)(nil)

// findSparseQueue turns sparse textures on, if the device has the features and a queue for them.
func (d *Driver) findSparseQueue() {
	h, g := &d.config.Handles, d.config.GPU
	queue := h.SparseQueue
	if queue == 0 && g.Queues[h.QueueFamily]&vk.QueueSparse != 0 {
		queue = h.Queue
	}
	if h.Features.SparseResidency && queue != 0 {
		d.sparse.queue, d.sparse.images, d.info.SparseSpace = queue, map[uint64]*sparseImage{}, g.SparseSpace
	}
}

// spoilsSparseBlocks reports whether a driver may copy compressed tiles wrongly.
// The lavapipe of Mesa 25.0 does and that of 26.2 does not; those between are untried.
func spoilsSparseBlocks(name string) bool {
	var major, minor int
	_, err := fmt.Sscanf(name, "llvmpipe Mesa %d.%d", &major, &minor)
	return err == nil && (major < 26 || major == 26 && minor < 2)
}

// checkSparse returns why the device cannot make a sparse image, as far as that shows beforehand.
func (d *Driver) checkSparse(s *driver.Spec, r *vk.Resource) error {
	if err := d.checkFeatures(s, r); err != nil {
		return err
	}
	switch gpu := d.config.GPU; {
	case !gpu.HasSparse(r):
		return unsupported("on %s the format %v cannot be sparse", d.info.Name, s.Format)
	case s.Format.Compressed() && spoilsSparseBlocks(gpu.Driver):
		return unsupported("%s is not trusted with sparse tiles of the compressed format %v", gpu.Driver, s.Format)
	}
	return d.checkLimits(s, r)
}

// CreateSparse makes a texture with no memory.
func (d *Driver) CreateSparse(spec driver.Spec) (o driver.Object, needs driver.SparseNeeds, err error) {
	if d.lost.Load() {
		return o, needs, driver.ErrDeviceLost
	}
	all := &d.sparse
	all.mu.Lock()
	defer all.mu.Unlock()
	if err := d.info.CanBeSparse(&spec, spec.Size, all.used); err != nil {
		return o, needs, err
	}
	var r vk.Resource
	o = d.describe(&spec, &r)
	r.Flags, r.Usage = r.Flags|vk.SparseResident, r.Usage&^vk.ImageHostCopy
	if err := d.checkSparse(&spec, &r); err != nil {
		return driver.Object{}, needs, err
	}
	var whole driver.Needs
	if o.Handle, o.View, whole, err = d.device.CreateUnbound(&r); err != nil {
		return driver.Object{}, needs, d.fail("creating a sparse texture", err)
	}
	layout := d.device.SparseLayout(o.Handle, &r)
	if w, h := driver.TileShape(spec.Format); layout.TileWidth != w || layout.TileHeight != h || whole.Align != driver.TileBytes {
		err = unsupported("on %s a tile of %v is %d×%d texels in %d bytes, which is not the standard tile",
			d.info.Name, spec.Format, layout.TileWidth, layout.TileHeight, whole.Align)
	} else {
		err = d.info.CanBeSparse(&spec, whole.Size, all.used) // The padding is known only now.
	}
	if err != nil {
		d.device.Destroy([]driver.Object{o})
		return driver.Object{}, needs, err
	}
	all.images[o.Handle] = &sparseImage{spec, whole.Size, layout.Tails}
	all.used += whole.Size

	tile := driver.Needs{Size: driver.TileBytes, Align: driver.TileBytes, Types: whole.Types & d.types &^ d.lazy}
	needs = driver.SparseNeeds{Tile: tile, Tail: driver.Needs{Align: tile.Align, Types: tile.Types}, TailLevel: layout.TailLevel}
	for _, tail := range layout.Tails {
		needs.Tail.Size += tail.Size
	}
	o.Sparse = true
	return o, needs, nil
}

// forget gives back the address space of objects that are about to be destroyed.
func (s *sparseTextures) forget(objects []driver.Object) {
	for i := range objects {
		if o := &objects[i]; o.Sparse {
			s.mu.Lock()
			s.used -= s.images[o.Handle].space
			delete(s.images, o.Handle)
			s.mu.Unlock()
		}
	}
}

// list turns the binds into Vulkan's.
func (s *sparseTextures) list(binds []driver.Bind) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.binds.Reset()
	for i := range binds {
		b := &binds[i]
		image, offset := s.images[b.Texture.Handle], b.Offset
		if !b.Tail {
			s.binds.Tile(b.Texture.Handle, image.spec.Tile(b.Level, b.Layer, b.X, b.Y), b.Memory, offset)
			continue
		}
		for _, tail := range image.tails {
			s.binds.Tail(b.Texture.Handle, tail, b.Memory, offset)
			offset += tail.Size
		}
	}
}

// Bind queues changes of binding, in one vkQueueBindSparse.
func (d *Driver) Bind(binds []driver.Bind) (err error) {
	if d.lost.Load() {
		return driver.ErrDeviceLost
	}
	if len(binds) == 0 {
		return nil
	}
	s := &d.sparse
	for _, semaphore := range [...]*uint64{&s.before, &s.after} {
		if *semaphore == 0 {
			if *semaphore, err = d.device.CreateBinary(); err != nil {
				return d.fail("making a semaphore", err)
			}
		}
	}
	s.list(binds)
	d.config.Handles.QueueLock.Lock()
	defer d.config.Handles.QueueLock.Unlock()
	if err = d.device.Relay(d.handle, s.pending, s.before); err == nil {
		s.pending = s.before
		if err = d.device.Bind(s.queue, s.before, s.after, &s.binds); err == nil {
			s.pending = s.after
		}
	}
	return d.fail("binding tiles", err)
}

func (s *sparseTextures) close(device vk.Device) {
	for _, semaphore := range [...]uint64{s.before, s.after} {
		if semaphore != 0 {
			device.DestroySemaphore(semaphore)
		}
	}
}
