package alloc

import (
	"errors"

	"github.com/resmgr/resmgr/internal/driver"
)

// Create makes the object for a Ready place, and its block if need be. It may unlock.
// So al must be the caller's alone.
// If the driver is out of memory it tries a smaller block and then the other
// memory types, which changes al. If it fails, al has been freed. With KeepPlace it does neither.
func (a *Allocator) Create(al *Allocation, req *Request, spec *driver.Spec) (driver.Object, error) {
	if b, offset := al.block, al.Offset(); b.spanned && b.whole.Serves(spec, offset) {
		return b.whole.Range(spec.Usage, offset), nil
	}
	obj, err := a.createOnce(al, req, spec, driver.Object{})
	if err != nil && !req.KeepPlace {
		return a.retry(al, *req, spec, driver.Object{}, err)
	}
	return obj, err
}

// Commit is Create for memory alone. It may unlock.
// If that is dedicated, it is so to the
// program's object, unless that is zero.
func (a *Allocator) Commit(al *Allocation, req *Request, dedicatedTo driver.Object) error {
	if al.block.made {
		return nil
	}
	_, err := a.createOnce(al, req, nil, dedicatedTo)
	if err != nil {
		_, err = a.retry(al, *req, nil, dedicatedTo, err)
	}
	return err
}

// retry goes on after the first try has failed. It may unlock.
func (a *Allocator) retry(al *Allocation, retry Request, spec *driver.Spec, dedicatedTo driver.Object, err error) (obj driver.Object, _ error) {
	retry.Later = false
	for err != nil {
		b, size := al.block, al.rng.Size
		blockRefused := !b.made && errors.Is(err, driver.ErrOutOfMemory)
		b.refused = blockRefused
		a.Cancel(al)
		if !blockRefused || retry.Pool != nil && retry.Pool.config.BlockSize != 0 {
			return driver.Object{}, err
		}
		switch {
		case a.reclaimLent(b.list): // another lane may have had the room
		case a.Trim(): // the driver may have room now
		case b.ranges != nil && a.coarse() && retry.halved < 3 && b.size/2 > size:
			retry.halved++
		case b.ranges != nil && b.size > size && !retry.exact:
			retry.exact = true
		case retry.NoSpill && !a.carveOut, retry.Pool != nil:
			return driver.Object{}, err
		default:
			retry.exact, retry.halved = false, 0
			retry.Types &^= 1 << b.list.typ
		}
		if a.Overspend(al, &retry) != nil {
			return driver.Object{}, err
		}
		obj, err = a.createOnce(al, &retry, spec, dedicatedTo)
	}
	return obj, nil
}

// createOnce makes the block, if need be, and the object, if there is a spec. It may unlock.
func (a *Allocator) createOnce(al *Allocation, req *Request, spec *driver.Spec, dedicatedTo driver.Object) (obj driver.Object, err error) {
	b := al.block
	made, spanned, offset := b.made, b.spanned, al.Offset()
	a.mu.Unlock()
	a.EmptyTrash()
	switch {
	case b.dedicated && spec != nil:
		obj, b.mem, err = a.drv.CreateDedicated(*spec, b.request(spec.Shape == driver.Buffer))
		made = err == nil
	case !made:
		err = a.allocate(b, dedicatedTo)
		made = err == nil
	}
	if made && !spanned && b.ranges != nil && spec != nil && spec.Shape == driver.Buffer {
		err = a.span(b)
		spanned = err == nil
	}
	switch {
	case err != nil || b.dedicated || spec == nil:
	case spanned && b.whole.Serves(spec, offset):
		obj = b.whole.Range(spec.Usage, offset)
	default:
		obj, err = a.drv.Create(*spec, b.mem, offset, al.rng.Size)
	}
	a.label(obj, req.Name)
	a.mu.Lock()
	if made && !b.made {
		b.made, b.refused = true, false
	}
	b.spanned = b.spanned || spanned
	return obj, err
}

// Bind makes an object at an offset in a place that has been committed. It runs without the lock.
func (a *Allocator) Bind(al *Allocation, spec *driver.Spec, offset, size uint64, name string) (driver.Object, error) {
	a.EmptyTrash()
	obj, err := a.drv.Create(*spec, al.block.mem, al.Offset()+offset, size)
	a.label(obj, name)
	return obj, err
}

func (a *Allocator) label(obj driver.Object, name string) {
	if a.info.Labels && obj.Handle != 0 && !obj.Borrowed && name != "" {
		a.drv.Label(obj, name)
	}
}

// Predict fills in what a resource needs, if that is known without asking the driver.
func (a *Allocator) Predict(needs *driver.Needs, spec *driver.Spec) bool {
	if a.predictor == nil || spec.Shape != driver.Buffer || spec.Align|spec.VulkanUsage != 0 {
		return false
	}
	size, like := a.predictor.PredictBuffer(spec.Size, spec.Usage)
	if like != nil {
		*needs = *like
		needs.Size = size
	}
	return like != nil
}

func (b *Block) request(mapped bool) driver.Request {
	return driver.Request{Type: b.list.typ, Size: b.size, Map: mapped && b.list.flags&driver.HostVisible != 0, Priority: b.priority, External: b.external}
}

// allocate asks the driver for a block, unless another goroutine just has.
func (a *Allocator) allocate(b *Block, dedicatedTo driver.Object) (err error) {
	b.making.Lock()
	defer b.making.Unlock()
	if b.mem.Handle == 0 {
		req := b.request(!a.policy.Unmapped)
		req.Bare = true
		if b.dedicated {
			req.For = dedicatedTo
		}
		b.mem, err = a.drv.Allocate(req)
		b.whole = b.mem.Whole
		if err == nil && a.policy.OnBlock != nil {
			a.policy.OnBlock(b.describe(), true)
		}
	}
	return err
}

// span gives a block the buffer that its buffers are ranges of, unless another goroutine
// just has. A block of textures goes without, since some drivers back it with a second allocation.
func (a *Allocator) span(b *Block) error {
	b.making.Lock()
	defer b.making.Unlock()
	if a.spanner == nil || b.whole.Handle != 0 {
		return nil
	}
	whole, err := a.spanner.Span(b.mem, b.request(true))
	if whole.Handle != 0 {
		b.whole = whole
	}
	return err
}
