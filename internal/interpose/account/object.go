package account

import (
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/record/dedup"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// Object is one of a program's: a block of memory, something that is bound to one, or something with memory of its own.
type Object struct {
	holder *registry.Holder // nil once it is destroyed
	serial uint32           // which orders objects in reports
	index  uint32           // in its process's alive
	*placing
}

// placing is an object's part in blocks.
type placing struct {
	block  *block    // if it is one
	ranges []binding // if it is bound
}

// ownMemory is that of all objects of NewEstimated, and stays empty.
var ownMemory placing

// charged returns what an object costs a budget.
func (p *Process) charged(o *Object) uint64 {
	switch {
	case o.placing == &ownMemory:
		return p.resource(o).Bytes
	case o.block != nil:
		return o.block.size
	}
	return 0
}

// Definition is what an object is.
type Definition struct {
	Name, Category string
	Spec           driver.Spec
	Usage          trace.Usage
}

func (p *Process) resource(o *Object) *registry.Resource {
	return p.registry.Resource(o.holder.Resource)
}

// madeAt returns the site of a live object.
func (b *Books) madeAt(o *Object) *site { return b.sitesByID[o.holder.Stack()] }

func (p *Process) add(d Definition, returns []uint64, traits trace.Traits, where trace.Where) *Object {
	p.made++
	o := &Object{serial: uint32(p.made), index: uint32(len(p.alive)), placing: &ownMemory}
	if traits&trace.Estimated == 0 {
		o.placing = new(placing)
	}
	h, id := p.registry.AddAt(registry.Label{Name: p.prefix + d.Name, Category: d.Category}, p.site(returns).id)
	o.holder, _ = p.registry.Get(h) // it is new
	res := p.registry.Resource(id)
	res.Spec, res.Traits, res.Where = d.Spec, traits|trace.Watched|trace.Tracked, where
	p.registry.Placed(id)
	p.registry.SetLife(id, trace.Life{Usage: d.Usage, Made: p.frames + 1})
	p.alive, p.objects = append(p.alive, o), p.objects+1
	return o
}

// NewUnbound adds an object that takes nothing until it is bound to a block. returns is its stack.
func (p *Process) NewUnbound(d Definition, returns []uint64) *Object {
	return p.add(d, returns, 0, trace.Where{Resident: true})
}

// NewEstimated adds an object whose memory the driver keeps to itself, and charges an estimate of that to vram.
func (p *Process) NewEstimated(d Definition, bytes uint64, returns []uint64) *Object {
	o := p.add(d, returns, trace.Estimated, trace.Where{Bytes: bytes, InVRAM: true, Resident: true})
	p.charge(true, 0, bytes)
	return o
}

// Redefine gives an object of NewEstimated new storage.
func (p *Process) Redefine(o *Object, spec driver.Spec, bytes uint64) {
	res := p.resource(o)
	before := res.Bytes
	if res.Spec == spec && before == bytes {
		return
	}
	if bytes < before {
		p.notePeak(false)
	}
	res.Spec, res.Bytes = spec, bytes
	p.registry.Redefined(o.holder)
	p.charge(true, before, bytes)
}

// Rename gives an object the program's own name for it.
func (p *Process) Rename(o *Object, name string) {
	if name = p.prefix + name; name != o.holder.Name {
		o.holder.Name = name
		p.registry.Redefined(o.holder)
	}
}

// Destroy ends an object, as the program asked.
func (p *Process) Destroy(o *Object) {
	p.notePeak(false)
	p.unbind(o)
	if o.block != nil {
		p.free(o)
	}
	p.charge(p.resource(o).InVRAM, p.charged(o), 0)
	p.keepThumbnail(o)
	p.registry.Release(o.holder)
	last := p.alive[len(p.alive)-1]
	p.alive[o.index], last.index = last, o.index
	p.alive = slices.Delete(p.alive, len(p.alive)-1, len(p.alive))
	o.holder, p.objects = nil, p.objects-1
}

// Uploaded counts bytes sent to an object.
func (p *Process) Uploaded(o *Object, bytes uint64) {
	p.registry.Uploaded(o.holder.Resource, bytes)
	p.transfers.Uploaded += bytes
}

// ReadBack counts bytes fetched from an object, which is nil if the books lack it.
func (p *Process) ReadBack(o *Object, bytes uint64) {
	if o != nil {
		p.registry.Activity(o.holder.Resource).ReadBack += bytes
	}
	p.transfers.ReadBack += bytes
}

// Spec returns what an object was defined as.
func (p *Process) Spec(o *Object) driver.Spec { return p.resource(o).Spec }

// Reuploaded says that the bytes just sent were there already. In all, part bytes of the object have now
// been sent again so many times. returns is the call's stack, or empty.
func (p *Process) Reuploaded(o *Object, bytes, part uint64, times int, returns []uint64) {
	a := p.registry.Activity(o.holder.Resource)
	a.Rewritten, a.Rewrites = part, times
	p.transfers.Redundant += bytes
	if len(returns) > 0 {
		p.registry.RewrittenAt(o.holder.Resource, p.site(returns).id)
	}
}

// Held returns what Holds was last told.
func (p *Process) Held(o *Object) dedup.Content { return p.resource(o).Content() }

// Holds says what an object now holds as a whole, which finds duplicates, or with the zero Content that this is not known.
func (p *Process) Holds(o *Object, content dedup.Content) {
	id := o.holder.Resource
	if p.registry.ForgetContent(id); content.Known() && p.registry.SetContent(id, content, nil) {
		p.transfers.Redundant += content.Size()
	}
}
