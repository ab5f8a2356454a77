package alloc

import (
	"errors"

	"github.com/resmgr/resmgr/internal/driver"
)

// Create makes the object for a Ready place, and its block if need be. It
// releases the lock around the driver's calls, so al must be the caller's alone.
// If the driver is out of memory it tries a smaller block and then the other
// memory types, which changes al. If it fails, al has been freed.
func (a *Allocator) Create(al *Allocation, req *Request, spec *driver.Spec) (driver.Object, error) {
	retry := *req
	retry.Later = false
	for {
		obj, err := a.createOnce(al, spec)
		if err == nil {
			return obj, nil
		}
		b, size := al.block, al.rng.Size
		blockRefused := !b.made && errors.Is(err, driver.ErrOutOfMemory)
		b.refused = blockRefused
		a.Cancel(al)
		if !blockRefused {
			return driver.Object{}, err
		}
		if retry.exact = b.size > size && !retry.exact; !retry.exact {
			retry.Types &^= 1 << b.list.typ
		}
		if a.Overspend(al, &retry) != nil {
			return driver.Object{}, err
		}
	}
}

func (a *Allocator) createOnce(al *Allocation, spec *driver.Spec) (obj driver.Object, err error) {
	b := al.block
	made, offset := b.made, al.Offset()
	a.mu.Unlock()
	switch {
	case b.ranges == nil:
		obj, b.mem, err = a.drv.CreateDedicated(*spec, b.request(spec.Shape == driver.Buffer))
		made = err == nil
	case !made:
		err = a.allocate(b)
		made = err == nil
	}
	if made && b.ranges != nil {
		obj, err = a.drv.Create(*spec, b.mem, offset, al.rng.Size)
	}
	a.mu.Lock()
	if made && !b.made {
		b.made, b.refused = true, false
	}
	return obj, err
}

func (b *Block) request(mapped bool) driver.Request {
	return driver.Request{Type: b.list.typ, Size: b.size, Map: mapped && b.list.flags&driver.HostVisible != 0}
}

// allocate asks the driver for a shared block, unless another goroutine just has.
func (a *Allocator) allocate(b *Block) (err error) {
	b.making.Lock()
	defer b.making.Unlock()
	if b.mem.Handle == 0 {
		b.mem, err = a.drv.Allocate(b.request(true))
	}
	return err
}

// Destroy ends one object that the GPU does not use. Its place is still to be freed.
func (a *Allocator) Destroy(obj driver.Object) {
	a.scratch[0] = obj
	a.drv.Destroy(a.scratch[:])
}
