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
	objects    []keptObject
	likenesses []likeness
	stacks     map[stack.ID][]report.Frame
}

type keptObject struct {
	life *life
	name string
	like uint32 // an index into likenesses
	// The low halves of these. Its likeness has the rest, which is nearly always zero.
	bytes, offset, size, uploaded uint32
	width, height                 uint16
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
	m.likenesses = nil
	numbers := map[likeness]uint32{}
	for id, res := range r.Live {
		h, counts := res.holders, r.counts(id)
		like := likeness{h.Category, res.Spec, res.Where, res.Traits, h.stack, counts.Uploaded, counts.ReadBack}
		o := keptObject{
			life: r.life(id), name: h.Name, width: uint16(res.Spec.Width), height: uint16(res.Spec.Height),
			bytes: takeLow(&like.where.Bytes), offset: takeLow(&like.where.Offset), size: takeLow(&like.spec.Size), uploaded: takeLow(&like.uploaded),
		}
		like.spec.Width -= uint32(o.width)
		like.spec.Height -= uint32(o.height)
		if _, known := numbers[like]; !known {
			numbers[like], m.stacks[h.stack] = uint32(len(m.likenesses)), r.stacks.Frames(h.stack)
			m.likenesses = append(m.likenesses, like)
		}
		o.like, o.life.cited = numbers[like], true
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
		like := &m.likenesses[o.like]
		res := Resource{Spec: like.spec, Where: like.where, Traits: like.traits}
		res.Spec.Width += uint32(o.width)
		res.Spec.Height += uint32(o.height)
		res.Spec.Size += uint64(o.size)
		res.Bytes += uint64(o.bytes)
		res.Offset += uint64(o.offset)
		row := &rows[i]
		*row = res.row(Label{o.name, like.category})
		row.Stack, row.Uploaded, row.ReadBack, row.Life = int(like.stack), like.uploaded+uint64(o.uploaded), like.readBack, o.life.show(names)
	}
	return rows, inOrder(rows, func(at stack.ID) []report.Frame { return m.stacks[at] })
}
