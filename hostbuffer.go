package resmgr

import (
	"cmp"
	"fmt"
	"math"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory/alloc"
)

// hostBuffer makes a mapped buffer for the Manager's own use. If it is to insist,
// it waits and evicts for the memory. Render thread.
func (m *Manager) hostBuffer(spec driver.Spec, intent alloc.Intent, insist bool) (b backing, err error) {
	req := alloc.Request{Intent: intent}
	if req.Needs, err = m.drv.Needs(spec); err != nil {
		return b, err
	}
	req.RequiresDedicated = req.RequiresDedicated || intent != alloc.Readback || m.transfers == nil
	if !req.RequiresDedicated {
		req.Align *= 3 // a copy starts on a whole texel of the block's buffer, and texels may have 3, 6 or 12 bytes
	}
	if m.transfers != nil { // staging is made before the lease binds
		m.widenFor(&req)
	}
	if err = m.alloc.Overspend(&b.place, &req); err != nil && insist {
		req.Later = true
		err = m.placeNow(&b.place, &req)
	}
	if err != nil {
		return b, err
	}
	if b.object, err = m.alloc.Create(&b.place, &req, &spec); err != nil {
		return b, fmt.Errorf("cannot make %s of mapped memory: %w", bytesize.Format(spec.Size), err)
	}
	m.ledger.MarkPeak()
	return b, nil
}

func (m *Manager) stagingSize() uint64 {
	limit := min(m.ledger.VRAM.Limit, cmp.Or(m.ledger.RAM.Limit, math.MaxUint64))
	if l := m.core.Lease; l != nil && l.Joined() {
		limit = min(limit, l.Grant.Capacity)
	}
	return cmp.Or(m.opts.StagingSize, min(max(limit/64, minStaging), maxStaging))
}

// openStaging makes the memory that transfers pass through. Staging is coherent. Where that means
// uncached, reading it is many times slower, so a quarter of its size goes to a cached buffer for reads.
func (m *Manager) openStaging() (err error) {
	size := m.stagingSize()
	var forReads uint64
	if !m.alloc.Cached(alloc.Staging) && m.alloc.Cached(alloc.Readback) {
		forReads = size / 4
		size -= forReads
	}
	if m.staging, err = m.hostBuffer(driver.Spec{Size: size}, alloc.Staging, false); err != nil {
		return err
	}
	var reads transfer.Readback
	if forReads != 0 {
		if m.readback, err = m.hostBuffer(driver.Spec{Size: forReads}, alloc.Readback, false); err != nil {
			m.destroy(&m.staging)
			m.alloc.Close()
			return err
		}
		reads.Object, reads.Mapped = m.readback.object, m.readback.place.Mapped()[:forReads]
		reads.Invalidate = func(size uint64) error { return m.alloc.Invalidate(&m.readback.place, 0, size) }
	}
	m.transfers = transfer.New(m.mu, m.drv, m.staging.object, m.staging.place.Mapped()[:size], &m.ledger.RAM, m.opts.Timeout)
	m.transfers.Readback = reads
	return nil
}
