package resmgr

import (
	"fmt"

	"github.com/resmgr/resmgr/internal/alloc"
	"github.com/resmgr/resmgr/internal/bytesize"
	"github.com/resmgr/resmgr/internal/driver"
)

// hostBuffer makes a mapped buffer for the Manager's own use. If it is to insist,
// it waits and evicts for the memory. Render thread.
func (m *Manager) hostBuffer(spec driver.Spec, intent alloc.Intent, insist bool) (b backing, err error) {
	req := alloc.Request{Intent: intent}
	if req.Needs, err = m.drv.Needs(spec); err != nil {
		return b, err
	}
	req.RequiresDedicated = req.RequiresDedicated || intent != alloc.Readback
	if intent == alloc.Readback {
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
