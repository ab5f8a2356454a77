package sim

import (
	"bytes"

	"github.com/resmgr/resmgr/internal/base/hostmem"
)

const (
	pageSize = 16 << 10
	// offHeapFrom is the size from which a mapping comes from the system, which
	// gives RAM only to touched pages, but limits the number of mappings.
	offHeapFrom = 64 << 10
)

type page [pageSize]byte

// zeros stands for every page that is not stored. It is never written.
var zeros page

// content is the bytes of a block. The device sees host if direct, and
// otherwise pages, which holds only those that were ever other than zero.
type content struct {
	host   []byte // the mapping, if any
	direct bool
	pages  map[uint64]*page
}

func (c *content) mapHost(size uint64, direct bool) (err error) {
	c.direct = direct
	if size < offHeapFrom {
		c.host = make([]byte, size)
		return nil
	}
	c.host, err = hostmem.Map(size)
	return err
}

func (c *content) release() {
	if len(c.host) >= offHeapFrom {
		hostmem.Unmap(c.host)
	}
	*c = content{}
}

// view returns, for reading, the first of size bytes at offset: those that lie in one page.
func (c *content) view(offset, size uint64) []byte {
	at := offset % pageSize
	size = min(size, pageSize-at)
	if c.direct {
		return c.host[offset : offset+size]
	}
	if p := c.pages[offset/pageSize]; p != nil {
		return p[at : at+size]
	}
	return zeros[at : at+size]
}

func (c *content) read(offset uint64, dst []byte) {
	for len(dst) > 0 {
		src := c.view(offset, uint64(len(dst)))
		// dst may be a mapping, whose pages cost nothing until they are written.
		if !bytes.Equal(dst[:len(src)], src) {
			copy(dst, src)
		}
		offset, dst = offset+uint64(len(src)), dst[len(src):]
	}
}

// write touches only the pages that it changes.
func (c *content) write(offset uint64, src []byte) {
	for len(src) > 0 {
		old := c.view(offset, uint64(len(src)))
		if part := src[:len(old)]; !bytes.Equal(old, part) {
			copy(c.writable(offset), part)
		}
		offset, src = offset+uint64(len(old)), src[len(old):]
	}
}

func (c *content) writable(offset uint64) []byte {
	if c.direct {
		return c.host[offset:]
	}
	p := c.pages[offset/pageSize]
	if p == nil {
		if c.pages == nil {
			c.pages = map[uint64]*page{}
		}
		p = new(page)
		c.pages[offset/pageSize] = p
	}
	return p[offset%pageSize:]
}

func (c *content) copyFrom(offset uint64, src *content, srcOffset, size uint64) {
	for done := uint64(0); done < size; {
		part := src.view(srcOffset+done, size-done)
		c.write(offset+done, part)
		done += uint64(len(part))
	}
}
