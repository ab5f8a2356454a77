package registry

import (
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// Moment is the objects that a watched program had at one time. It takes a quarter of the room of a snapshot's
// rows, which it needs while the objects are still alive. It is ready when zero.
type Moment struct {
	objects []keptObject
	stacks  map[stack.ID][]report.Frame
}

type keptObject struct {
	*likeness
	life                          *life
	name                          string
	bytes, offset, size, uploaded uint64
	width, height                 uint32
}

// likeness is what many objects have in common. The fields that keptObject has are zero.
type likeness struct {
	category string
	spec     driver.Spec
	where    trace.Where
	traits   trace.Traits
	stack    stack.ID
	readBack uint64
}

// Keep replaces a moment by the present one, and adds its findings to a snapshot. Their lives go on changing.
func (r *Registry) Keep(m *Moment, s *report.Snapshot) {
	r.addFindings(s, false)
	clear(m.objects)
	m.objects, m.stacks = slices.Grow(m.objects[:0], len(r.resources)-len(r.free)), map[stack.ID][]report.Frame{}
	likenesses := map[likeness]*likeness{}
	for id, res := range r.Live {
		h, counts := res.holders, r.counts(id)
		like := likeness{h.Category, res.Spec, res.Where, res.Traits, h.stack, counts.ReadBack}
		like.spec.Size, like.spec.Width, like.spec.Height, like.where.Bytes, like.where.Offset = 0, 0, 0, 0, 0
		shared := likenesses[like]
		if shared == nil {
			shared = new(likeness)
			*shared, likenesses[like], m.stacks[h.stack] = like, shared, r.stacks.Frames(h.stack)
		}
		l := r.life(id)
		l.cited = true
		m.objects = append(m.objects, keptObject{shared, l, h.Name, res.Bytes, res.Offset, res.Spec.Size, counts.Uploaded, res.Spec.Width, res.Spec.Height})
	}
}

// Len returns how many objects there were.
func (m *Moment) Len() int { return len(m.objects) }

// Resources is that of the Registry as it was.
func (m *Moment) Resources() (rows []report.Resource, stacks [][]report.Frame) {
	rows = make([]report.Resource, len(m.objects))
	names := usageNames{}
	for i, o := range m.objects {
		res := Resource{Spec: o.spec, Where: o.where, Traits: o.traits}
		res.Spec.Size, res.Spec.Width, res.Spec.Height, res.Bytes, res.Offset = o.size, o.width, o.height, o.bytes, o.offset
		row := &rows[i]
		*row = res.row(Label{o.name, o.category})
		row.Stack, row.Uploaded, row.ReadBack, row.Life = int(o.stack), o.uploaded, o.readBack, o.life.show(names)
	}
	return rows, inOrder(rows, func(at stack.ID) []report.Frame { return m.stacks[at] })
}
