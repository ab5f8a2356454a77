package replay

import (
	"errors"
	"math"
	"slices"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// made stands for one of the program's resources, however many handles that has.
type made struct {
	name      string
	spec      driver.Spec
	evictable bool

	// It has at most one of these, and neither if the device could not make it.
	handle resmgr.Resource
	raw    *device.Allocation
	group  *aliasGroup

	virtual *virtual // nil unless it is a virtual texture

	pins map[uint32]bool // the program's handles that pin it
	hint int
	used uint64 // the tick of its last use
}

// aliasGroup is the resources of one NewAliased, whose memory goes with the last.
type aliasGroup struct {
	stack, block uint32
	members      []*made
	alive        int
}

func (p *player) create(res *made, e *trace.Event) error {
	if res.name = e.Name; e.Traits&trace.Watched != 0 {
		if e = asCharged(e); e.Spec.Size == 0 {
			return nil
		}
		res.spec = e.Spec
	}
	switch {
	case e.Traits&trace.Internal != 0:
		return nil // the Manager makes what it needs here
	case e.Traits&trace.Tiled != 0:
		res.evictable, res.virtual = false, &virtual{category: e.Category, priority: e.Priority}
		return nil // until its Virtual event
	}
	if !e.Spec.Aliased {
		p.group = nil
	} else {
		if p.group == nil || p.group.stack != e.StackID || p.group.block != e.Where.Block {
			p.group = &aliasGroup{stack: e.StackID, block: e.Where.Block}
		}
		res.group, p.group.members, p.group.alive = p.group, append(p.group.members, res), p.group.alive+1
	}
	var ruledOut error
	if e.Traits&trace.Tracked == 0 {
		ruledOut = driver.Admits(&p.judge.profile, &e.Spec)
	}
	err := p.try(func() error { return p.make(res, e) })
	if errors.Is(err, errors.ErrUnsupported) {
		// Its size still counts. That OpenGL cannot bind memory is no fault of the play-through.
		if ruledOut == nil && e.Traits&trace.Raw == 0 && !e.Spec.Aliased {
			ruledOut = err
		}
		err = p.try(func() error { return p.track(res, e) })
	}
	if errors.Is(err, device.ErrOutOfMemory) || errors.Is(err, resmgr.ErrOverBudget) {
		ruledOut, err = err, nil
	}
	if ruledOut != nil {
		p.reject(e.Name, ruledOut)
	}
	return err
}

// asCharged turns a watched program's object into the bytes that it is charged: none, if it is bound to memory of the program's.
func asCharged(e *trace.Event) *trace.Event {
	plain := &trace.Event{Name: e.Name, Category: e.Category, Traits: trace.Tracked, Where: e.Where}
	switch {
	case e.Traits&trace.Raw != 0:
		if plain.Spec.Size, plain.Category = e.Spec.Size, ""; !e.Where.InVRAM {
			plain.Traits = trace.Raw
		}
	case e.Traits&trace.Estimated != 0:
		plain.Spec.Size = e.Where.Bytes
	}
	return plain
}

// redefine follows a watched program's object to its new storage.
func (p *player) redefine(res *made, e *trace.Event) error {
	if res.name = e.Name; asCharged(e).Spec.Size == res.spec.Size && res.handle != nil || res.raw != nil {
		return nil
	}
	if res.handle == nil {
		return p.create(res, e)
	}
	p.takeLargest()
	err := p.release(res)
	*res = made{}
	return errors.Join(err, p.retire(), p.create(res, e))
}

func (p *player) make(res *made, e *trace.Event) error {
	switch {
	case e.Traits&trace.Tracked != 0:
		return p.track(res, e)
	case e.Traits&trace.Raw != 0:
		opts := device.AllocOptions{Name: e.Name, Category: e.Category}
		if !e.Where.InVRAM {
			opts.Access = device.Upload
		}
		a, err := p.m.Allocator().Alloc(device.Requirements{Size: e.Spec.Size, TypeBits: math.MaxUint32, Linear: true}, opts)
		if err == nil {
			res.raw = &a
		}
		return err
	case e.Spec.Aliased:
		_, made, err := p.m.NewAliased(nil, []resmgr.AliasedBuffer{{BufferDesc: aliasedShare(e)}})
		if err == nil {
			res.handle = made[0]
		}
		return err
	case e.Spec.Shape == driver.Buffer:
		return res.keep(p.m.NewBuffer(p.bufferDesc(e), nil))
	}
	return res.keep(p.m.NewTexture(p.textureDesc(e), nil))
}

func (p *player) track(res *made, e *trace.Event) error {
	switch res.evictable = false; {
	case e.Spec.Aliased:
		return res.keep(p.m.TrackBuffer(aliasedShare(e)))
	case e.Spec.Shape == driver.Buffer:
		return res.keep(p.m.TrackBuffer(p.bufferDesc(e)))
	}
	return res.keep(p.m.TrackTexture(p.textureDesc(e)))
}

func (res *made) keep(h resmgr.Resource, err error) error {
	if err == nil {
		res.handle = h
	}
	return err
}

func (p *player) release(res *made) (err error) {
	if res.virtual != nil {
		p.virtuals = slices.DeleteFunc(p.virtuals, func(other *made) bool { return other == res })
	}
	members := []*made{res}
	if g := res.group; g != nil {
		if g.alive--; g.alive > 0 {
			return nil
		}
		members = g.members
	}
	for _, res := range members {
		if res.handle != nil {
			err = errors.Join(err, p.m.Release(res.handle))
		} else if res.raw != nil {
			err = errors.Join(err, p.m.Allocator().Free(*res.raw))
		}
	}
	return err
}
