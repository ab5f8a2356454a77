package alloc

import "github.com/resmgr/resmgr/internal/driver"

// SetExternal gives a request, whose Needs are filled in, a block of its own that is made as x says.
func (req *Request) SetExternal(x *driver.External) {
	req.External, req.RequiresDedicated = x, true
	if x.Imported {
		req.Types &= 1 << x.MemoryType
	}
}

// noteTie has a block for one resource, which took its External from its pool or type, say whether it is tied to an object.
func (b *Block) noteTie(req *Request) {
	if b.external != nil {
		own := *b.external
		own.Dedicated, b.external = b.dedicated && !req.Untied, &own
	}
}

// ownSize returns the size of a block that a request has to itself. An import brings all the memory that it lies in.
func (req *Request) ownSize() uint64 {
	if x := req.External; x != nil && x.Imported {
		return x.Size
	}
	return req.Size
}

// External returns what sets the allocation's block apart, or nil. It never changes.
func (al *Allocation) External() *driver.External { return al.block.external }

// BlockSize returns the size that the driver was asked for.
func (al *Allocation) BlockSize() uint64 { return al.block.size }

// Exportable reports whether the pool's blocks are made to be exported.
func (p *Pool) Exportable() bool { return p.config.External != nil && p.config.External.Type != 0 }

// Mapped reports whether the host can reach the pool's blocks.
func (p *Pool) Mapped() bool { return p.list.flags&driver.HostVisible != 0 }
