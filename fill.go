package resmgr

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory/alloc"
)

// load reads a Source into c's payload.
func (m *Manager) load(c *creation, src Source) (data []byte, err error) {
	size := suppliedSize(&c.spec)
	// Hashing reads the content back, which is slow unless staging is cached. A stream may upload only a part.
	if c.stream == nil && m.stagingCached() {
		c.payload, _ = m.transfers.InRing(size, &c.spec)
	}
	if !c.payload.Staged() {
		if c.payload, err = m.inRAM(size); err != nil && !m.mayPark(c, size, err) {
			return nil, err
		}
	}
	if data = c.payload.Bytes; data == nil {
		data = make([]byte, size) // for this call alone, as a caller's own bytes would be
	}
	if err = m.readSource(src, data); err != nil {
		return nil, err
	}
	m.mu.Unlock()
	c.identify(data)
	m.mu.Lock()
	return data, m.core.Broken
}

func (m *Manager) stagingCached() bool {
	_, typ := m.staging.place.Memory()
	return m.info.Types[typ].Flags&driver.HostCached != 0
}

// fill copies the content to where it goes next: the new buffer itself, which
// the GPU cannot be using yet, or a payload. If data is c's payload already, it
// moves only to spare the render thread a copy.
func (m *Manager) fill(c *creation, data []byte) (err error) {
	size, old := uint64(len(data)), c.payload
	var next transfer.Payload
	var dst []byte
	if c.object.Handle != 0 && c.request.Intent == alloc.Direct {
		dst = c.place.Mapped()
	}
	inPlace := dst != nil
	if !inPlace {
		if old.Staged() {
			return nil
		}
		var ok bool
		if next, ok = m.transfers.InRing(size, &c.resident); !ok {
			if len(old.Bytes) == len(data) {
				return nil
			}
			if next, err = m.inRAM(size); err != nil {
				return m.park(c, data, err)
			}
		}
		dst = next.Bytes
	}
	m.mu.Unlock()
	if copy(dst, data); inPlace {
		err = m.alloc.Flush(&c.place, 0, size)
	}
	m.mu.Lock()
	m.transfers.Discard(old)
	c.payload = next
	return err
}
