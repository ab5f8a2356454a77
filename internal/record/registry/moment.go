package registry

import (
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// Moment is the objects that a watched program had at one time. It takes a fifth of the room of a snapshot's
// rows, which it needs while the objects are still alive. It is ready when zero.
type Moment struct {
	objects []keptObject
	stacks  map[stack.ID][]report.Frame
}

type keptObject struct {
	like *likeness
	life *life
	name string
	// The low halves of these. Its likeness has the rest, which is nearly always zero.
	bytes, offset, size, uploaded uint32
	width, height                 uint32
}

// likeness is what many objects have in common. The bits that keptObject has are zero.
type likeness struct {
	category           string
	spec               driver.Spec
	where              trace.Where
	traits             trace.Traits
	stack              stack.ID
	uploaded, readBack uint64
}

// Keep replaces a moment by the present one, and adds its findings to a snapshot. Their lives go on changing.
func (r *Registry) Keep(m *Moment, s *report.Snapshot) {
	r.addFindings(s, false)
	clear(m.objects)
	m.objects, m.stacks = slices.Grow(m.objects[:0], r.resources.len-len(r.free)), map[stack.ID][]report.Frame{}
	likenesses := map[likeness]*likeness{}
	for id, res := range r.Live {
		h, counts := res.holders, r.counts(id)
		like := likeness{h.Category, res.Spec, res.Where, res.Traits, h.stack, counts.Uploaded, counts.ReadBack}
		o := keptObject{
			life: r.life(id), name: h.Name, width: res.Spec.Width, height: res.Spec.Height,
			bytes: takeLow(&like.where.Bytes), offset: takeLow(&like.where.Offset), size: takeLow(&like.spec.Size), uploaded: takeLow(&like.uploaded),
		}
		like.spec.Width, like.spec.Height = 0, 0
		shared := likenesses[like]
		if shared == nil {
			shared = new(likeness)
			*shared, likenesses[like], m.stacks[h.stack] = like, shared, r.stacks.Frames(h.stack)
		}
		o.like, o.life.cited = shared, true
		m.objects = append(m.objects, o)
	}
}

func takeLow(n *uint64) uint32 {
	low := uint32(*n)
	*n -= uint64(low)
	return low
}

// Len returns how many objects there were.
func (m *Moment) Len() int { return len(m.objects) }

// Resources is that of the Registry as it was.
func (m *Moment) Resources() (rows []report.Resource, stacks [][]report.Frame) {
	rows = make([]report.Resource, len(m.objects))
	names := usageNames{}
	for i, o := range m.objects {
		res := Resource{Spec: o.like.spec, Where: o.like.where, Traits: o.like.traits}
		res.Spec.Width, res.Spec.Height = o.width, o.height
		res.Spec.Size += uint64(o.size)
		res.Bytes += uint64(o.bytes)
		res.Offset += uint64(o.offset)
		row := &rows[i]
		*row = res.row(Label{o.name, o.like.category})
		row.Stack, row.Uploaded, row.ReadBack, row.Life = int(o.like.stack), o.like.uploaded+uint64(o.uploaded), o.like.readBack, o.life.show(names)
	}
	return rows, inOrder(rows, func(at stack.ID) []report.Frame { return m.stacks[at] })
}
