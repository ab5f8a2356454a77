package engine

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory/alloc"
)

// The bounds of staging. A program may ask for more than the most.
const (
	MinStaging = 4 << 10
	maxStaging = 64 << 20
)

// staging is the mapped memory that transfers pass through.
type staging struct {
	uploads backing // coherent
	reads   backing // cached; only where uploads is not
	cached  bool    // uploads is
}

func (e *Engine) stagingSize() uint64 {
	limit := min(e.ledger.VRAM.Limit(), cmp.Or(e.ledger.RAM.Limit(), math.MaxUint64))
	if l := e.core.Lease; l != nil && l.Joined() {
		limit = min(limit, l.Grant.Capacity)
	}
	return cmp.Or(e.opts.StagingSize, min(max(limit/64, MinStaging), maxStaging))
}

// openStaging makes staging and the queue of transfers. It may unlock.
func (e *Engine) openStaging() (err error) {
	st, size := &e.staging, e.stagingSize()
	var reads transfer.Readback
	// Uncached memory is many times slower to read, so a quarter of the size then goes to a cached buffer.
	if !e.alloc.Cached(alloc.Staging) && e.alloc.Cached(alloc.Readback) {
		forReads := size / 4
		size -= forReads
		if st.reads, err = e.mappedBuffer(driver.Spec{Size: forReads}, alloc.Readback, alone); err != nil {
			return err
		}
		reads.Object, reads.Mapped = st.reads.object, st.reads.place.Mapped()[:forReads]
		reads.Invalidate = func(size uint64) error { return e.alloc.Invalidate(&st.reads.place, 0, size) }
	}
	if st.uploads, err = e.mappedBuffer(driver.Spec{Size: size}, alloc.Staging, alone); err != nil {
		e.undo(&st.reads)
		return err
	}
	_, typ := st.uploads.place.Memory()
	st.cached = e.info.Types[typ].Flags&driver.HostCached != 0
	e.transfers = transfer.New(e.mu, e.drv, st.uploads.object, st.uploads.place.Mapped()[:size], &e.ledger.RAM, e.opts.Timeout)
	e.transfers.Readback = reads
	e.transfers.UseUploaders(e.uploaders)
	return nil
}

// bufferOptions say how mappedBuffer gets its memory.
type bufferOptions uint8

const (
	alone    bufferOptions = 1 << iota // in a dedicated block
	insist                             // by waiting and evicting, if need be
	coherent                           // so that nothing need be flushed
)

// mappedBuffer makes a buffer for the render thread's own use. It may unlock.
func (e *Engine) mappedBuffer(spec driver.Spec, intent alloc.Intent, opts bufferOptions) (b backing, err error) {
	req := alloc.Request{Intent: intent}
	e.mu.Unlock()
	req.Needs, err = e.drv.Needs(spec)
	e.mu.Lock()
	if err != nil {
		return b, err
	}
	for t, typ := range e.info.Types {
		if opts&coherent != 0 && typ.Flags&driver.HostCoherent == 0 {
			req.Types &^= 1 << t
		}
	}
	if opts&alone != 0 {
		req.RequiresDedicated = true
	} else {
		req.Align *= 3 // a copy starts on a whole texel of the block's buffer, and texels may have 3, 6 or 12 bytes
	}
	if e.transfers != nil { // staging is made before the lease binds
		e.widenLeaseFor(&req)
	}
	err = e.alloc.Overspend(&b.place, &req)
	if err != nil && opts&insist != 0 {
		req.Later = true
		err = e.placeNow(&b.place, &req)
	}
	if err != nil {
		return b, err
	}
	if b.object, err = e.alloc.Create(&b.place, &req, &spec); err != nil {
		return b, fmt.Errorf("cannot make %s of mapped memory: %w", bytesize.Format(spec.Size), err)
	}
	e.ledger.MarkPeak()
	return b, nil
}

// placeNow finds a free place for a render-thread call that cannot be pending. It may unlock.
// It waits for released memory, and evicts if it must.
func (e *Engine) placeNow(al *alloc.Allocation, req *alloc.Request) error {
	vram := &e.ledger.VRAM
	e.widenLeaseFor(req)
	err := e.place(al, req)
	for !e.evictionsSuffice(vram, req.Size) && e.core.Lease.Rescue(err) {
		err = e.place(al, req)
	}
	if err == nil {
		err = e.awaitPlace(al)
	}
	short := outOfRoom(err) || errors.Is(err, ErrPending)
	evictionsHelp := e.alloc.Account(req) == vram || e.ledger.Profile.Unified != 0
	if !short || !evictionsHelp || !e.evictionsSuffice(vram, req.Size) {
		return err
	}
	evicting, search := *req, e.mustSearch()
	if err := search.place(al, &evicting, 0, 0); err != nil {
		if e.frozen() {
			e.core.Starve(err, req.Size)
		}
		return err
	}
	return e.awaitPlace(al)
}

// awaitPlace waits until a place is free, or else gives it up. It may unlock.
func (e *Engine) awaitPlace(al *alloc.Allocation) error {
	err := e.poll()
	for err == nil && !e.alloc.Ready(al) {
		err = e.reclaimOrPending()
	}
	if err != nil {
		e.alloc.Cancel(al)
	}
	return err
}
