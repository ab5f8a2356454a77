package engine

import (
	"errors"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/stream"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/dedup"
)

// Source is a resmgr.Source.
type Source = stream.Source

var errNotCopyable = invalid("content", "a multisampled or Transient texture cannot be written or read, nor a depth-stencil one written; "+
	"render to it, and resolve or sample it")

// suppliedSize returns how much content a resource is made from.
func suppliedSize(spec *driver.Spec) uint64 {
	if spec.Mips {
		return spec.Level(0).Size(spec.Format)
	}
	return spec.Size
}

func (c *Creation) checkContent(data []byte, src Source) error {
	spec := &c.Spec
	switch want := suppliedSize(spec); {
	case !spec.Copyable():
		return errNotCopyable
	case src != nil || uint64(len(data)) == want:
		return nil
	case spec.Shape == driver.Buffer && uint64(len(data)) < want:
		return nil
	case spec.Shape == driver.Buffer:
		return invalid("data", "it is %d bytes long, but Size is %d", len(data), want)
	case spec.Mips:
		return invalid("pixels", "they are %d bytes long, but level 0, all that GenerateMips takes, is %d", len(data), want)
	default:
		return invalid("pixels", "they are %d bytes long, but %d levels of %d×%d×%d %v in %d layers or faces are %d",
			len(data), spec.Levels, spec.Width, spec.Height, spec.Depth, spec.Format, spec.Layers, want)
	}
}

// completeContent returns what a resource is to be filled with. It may unlock.
// Data that is shorter than a buffer fills its start alone, but what can be shared or evicted must be known in full.
func (e *Engine) completeContent(c *Creation, data []byte) ([]byte, error) {
	switch {
	case len(data) == 0:
		return nil, nil
	case uint64(len(data)) == suppliedSize(&c.Spec) || !c.Traits.Immutable && !c.Traits.Evictable:
		return data, nil
	case !e.alloc.CanEverHold(&c.request):
		return nil, e.refuse(e.alloc.Account(&c.request), c.request.Size)
	}
	e.mu.Unlock()
	defer e.mu.Lock()
	data = c.padded(data)
	c.identify(data)
	return data, nil
}

// padded returns a buffer's data with zeros up to its size.
func (c *Creation) padded(data []byte) []byte {
	if c.Spec.Shape != driver.Buffer || uint64(len(data)) == c.Spec.Size {
		return data
	}
	all := make([]byte, c.Spec.Size)
	copy(all, data)
	return all
}

// identify hashes the content, unless it is only a part, or may change unseen. It needs no lock.
func (c *Creation) identify(data []byte) {
	if uint64(len(data)) == suppliedSize(&c.Spec) && !c.Traits.gpuWrites(&c.Spec) {
		c.content = dedup.Of(data)
	}
}

// readContent reads a Source into c's payload. It may unlock.
func (e *Engine) readContent(c *Creation, src Source) (data []byte, err error) {
	size := suppliedSize(&c.Spec)
	// Hashing reads the content back, which is slow unless staging is cached. A stream may upload only a part.
	if c.stream == nil && e.staging.cached {
		c.payload, _ = e.transfers.InRing(size, &c.Spec)
	}
	if !c.payload.Staged() {
		c.payload, err = e.payloadInRAM(size)
		if err != nil && !e.mayPark(c, size, err) {
			return nil, err
		}
	}
	data = c.payload.Bytes
	e.mu.Unlock()
	defer e.mu.Lock() // also if the Source panics
	if data == nil {
		data = make([]byte, size) // for this call alone, as a caller's own bytes would be
	}
	if err = stream.Read(src, data, 0); err != nil {
		return nil, err
	}
	c.identify(data)
	return data, nil
}

// fill copies the content to where it goes next. It may unlock.
//
// That is the new buffer itself, which the GPU cannot be using yet, or a payload.
// If data is c's payload already, it moves only to spare the render thread a copy.
func (e *Engine) fill(c *Creation, data []byte) (err error) {
	if c.object.Handle != 0 && e.fills(c.residentSpec()) {
		return e.fillTexture(c, data)
	}
	size, old := uint64(len(data)), c.payload
	var next transfer.Payload
	var dst []byte
	if c.object.Handle != 0 && (c.request.Intent == alloc.Direct || c.Traits.mapped()) {
		dst = c.place.Mapped()
	}
	inPlace := dst != nil
	if !inPlace {
		if old.Staged() {
			return nil
		}
		next, _ = e.transfers.InRing(size, c.residentSpec())
		if !next.Staged() {
			if len(old.Bytes) == len(data) {
				return nil
			}
			if next, err = e.payloadInRAM(size); err != nil {
				return e.park(c, data, err)
			}
		}
		dst = next.Bytes
	}
	e.mu.Unlock()
	copy(dst, data)
	if inPlace {
		err = e.alloc.Flush(&c.place, 0, size)
	}
	e.mu.Lock()
	e.transfers.Discard(old)
	c.payload = next
	return err
}

// On unified memory, Evictable resources may hold the RAM that a new resource's
// content has to pass through. Only the render thread evicts, and a create never
// waits for it. So the content is parked in the spill file until there is room.

// mayPark reports whether a refusal of size bytes of RAM is one that evictions can end.
func (e *Engine) mayPark(c *Creation, size uint64, refusal error) bool {
	if e.ledger.Profile.Unified == 0 || c.Pool != nil {
		return false
	}
	if !errors.Is(refusal, ledger.ErrOverBudget) || errors.Is(refusal, transfer.ErrBacklog) {
		return false
	}
	ram := &e.ledger.RAM
	withinRAM := ram.Limit() == 0 || ram.Used()+size <= ram.Limit()
	return withinRAM && e.evictionsSuffice(&e.ledger.VRAM, size)
}

// park takes c's content and gives up its place, or else returns the refusal. It may unlock.
func (e *Engine) park(c *Creation, data []byte, refusal error) (err error) {
	size := max(uint64(len(data)), suppliedSize(c.residentSpec())) // all of it is read back in
	unplaced := c.request.Size - min(c.place.Size(), c.request.Size)
	if !e.mayPark(c, size, refusal) || !e.evictionsSuffice(&e.ledger.VRAM, size+unplaced) {
		return refusal
	}
	if c.parked, err = e.spill.Keep(c.padded(data)); err != nil {
		return err
	}
	e.giveUpMemory(c)
	c.awaited = max(c.awaited, e.alloc.Cost(&c.request))
	return nil
}
