//go:build cgo

package vulkan

import (
	"cmp"
	"math"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

// plan sorts a submit's transfers into phases. Barrier n comes before phase n,
// and one more follows the last. Its storage is reused from submit to submit.
type plan struct {
	steps  []step // by phase
	phases int32

	buffers     map[[2]uint64]int32 // by handle and offset, as many buffers are ranges of one VkBuffer
	images      map[uint64]int32    // a handle's first target
	targets     []target
	changes     []change // by barrier, less those that barrier has handed out
	allChanges  []change
	untouched   []vk.Transition // of the new textures that no step uses, for the last barrier
	transitions []vk.Transition
	hazards     hazards
}

// step is one command: a copy, the blit to one level, or the copy of one. Its level is that of the operation's Spec.
type step struct {
	op, level, phase int32
	src, dst         access
}

type access struct {
	target int32
	hazard int32 // its number in hazards, or none if nothing can conflict with it
}

const none = -1

// target is a buffer or one level of a texture, which is the unit of layout.
type target struct {
	uses    int32
	written bool
	overrun bool // on a texture's first target: some access to the texture overruns

	level    vk.Transition // From is its present layout and To its resting one; no Image for a buffer
	from, to int32         // the phases that use the present layout; to is exclusive

	layoutBefore uint32 // the one that it had from phase fromBefore until from
	fromBefore   int32
}

type change struct {
	barrier int32
	vk.Transition
}

func (p *plan) build(ops []driver.Op) {
	if p.buffers == nil {
		p.buffers, p.images = map[[2]uint64]int32{}, map[uint64]int32{}
	}
	clear(p.buffers)
	clear(p.images)
	p.steps, p.targets, p.changes, p.phases = p.steps[:0], p.targets[:0], p.allChanges[:0], 1
	p.hazards.reset()

	for i := range ops {
		p.expand(int32(i), &ops[i])
	}
	p.untouched = p.untouched[:0]
	for i := range ops {
		if ops[i].Kind == driver.OpInit {
			p.initialize(&ops[i])
		}
	}
	for i := range p.steps {
		s := &p.steps[i]
		op := &ops[s.op]
		p.watch(&s.src, op, op.SrcOffset)
		p.watch(&s.dst, op, op.DstOffset)
	}
	p.hazards.index()
	for i := range p.steps {
		p.schedule(&p.steps[i])
	}
	for i := range p.targets {
		if t := &p.targets[i]; t.level.From != t.level.To {
			p.move(t, t.level.To, p.phases)
		}
	}

	slices.SortFunc(p.steps, func(a, b step) int { return cmp.Or(cmp.Compare(a.phase, b.phase), cmp.Compare(a.op, b.op)) })
	slices.SortFunc(p.changes, func(a, b change) int {
		return cmp.Or(cmp.Compare(a.barrier, b.barrier), cmp.Compare(a.Image, b.Image), cmp.Compare(a.Level, b.Level))
	})
	p.allChanges = p.changes
}

// expand turns an operation into steps.
func (p *plan) expand(i int32, op *driver.Op) {
	add := func(src, dst, level int32) {
		p.targets[src].uses++
		p.targets[dst].uses++
		p.targets[dst].written = true
		p.steps = append(p.steps, step{op: i, level: level, src: access{src, none}, dst: access{dst, none}})
	}
	switch op.Kind {
	case driver.OpCopy:
		if op.Size > 0 {
			add(p.buffer(op.Src), p.buffer(op.Dst), 0)
		}
	case driver.OpUpload:
		add(p.buffer(op.Src), p.region(op, op.Dst), 0)
	case driver.OpDownload:
		add(p.region(op, op.Src), p.buffer(op.Dst), 0)
	case driver.OpMips:
		first := p.image(op, op.Dst, 0)
		for level := int32(1); level < int32(op.Spec.Levels); level++ {
			add(first+level-1, first+level, level)
		}
	case driver.OpCopyTexture:
		src, dst := p.image(op, op.Src, op.SrcTop)-int32(op.SrcTop), p.image(op, op.Dst, op.DstTop)-int32(op.DstTop)
		for level := int32(max(op.SrcTop, op.DstTop)); level < int32(op.Spec.Levels); level++ {
			add(src+level, dst+level, level)
		}
	}
}

// initialize notes that a texture has no layout yet.
func (p *plan) initialize(op *driver.Op) {
	first, used := p.images[op.Dst.Handle]
	if !used {
		p.untouched = append(p.untouched, vk.Transition{
			Image: op.Dst.Handle, Aspect: aspects(op.Spec.Format), Levels: uint32(op.Spec.Levels), Layers: allLayers(&op.Spec),
			From: vk.LayoutUndefined, To: op.Dst.Layout,
		})
		return
	}
	for level := range int32(op.Spec.Levels) {
		p.targets[first+level].level.From = vk.LayoutUndefined
	}
}

func (p *plan) buffer(o driver.Object) int32 {
	key := [2]uint64{o.Handle, o.Offset}
	at, ok := p.buffers[key]
	if !ok {
		at = int32(len(p.targets))
		p.buffers[key] = at
		p.targets = append(p.targets, target{})
	}
	return at
}

// image returns the first target of a texture that is made from op.Spec.From(top).
func (p *plan) image(op *driver.Op, o driver.Object, top uint8) int32 {
	at, ok := p.images[o.Handle]
	if ok {
		return at
	}
	at = int32(len(p.targets))
	p.images[o.Handle] = at
	level := vk.Transition{Image: o.Handle, Aspect: aspects(op.Spec.Format), Levels: 1, Layers: allLayers(&op.Spec), From: o.Layout, To: o.Layout}
	for ; level.Level < uint32(op.Spec.Levels-top); level.Level++ {
		p.targets = append(p.targets, target{level: level})
	}
	return at
}

// region returns the target of the level that an upload or download touches.
func (p *plan) region(op *driver.Op, texture driver.Object) int32 {
	first := p.image(op, texture, 0)
	if overruns(op) {
		p.targets[first].overrun = true
	}
	return first + int32(op.Region.Level)
}

// overruns reports whether the validation layer of 1.4.341 takes an operation to run on into the next row, layer
// or level. It may do so for a region that is narrower than its level, and ends in a block that the level's edge cuts.
// The hazard is not real, but a barrier there is cheap, and spares programs a message that they cannot mend.
func overruns(op *driver.Op) bool {
	if op.Kind != driver.OpUpload && op.Kind != driver.OpDownload || !op.Spec.Format.Compressed() {
		return false
	}
	blockWidth, blockHeight, _ := op.Spec.Format.Block()
	r := op.Region
	cut := r.Width%uint32(blockWidth) != 0 || r.Height%uint32(blockHeight) != 0
	return cut && r.Width < op.Spec.Level(int(r.Level)).Width
}

// watch announces an access to hazards, unless its target is used once or only
// read, as staging memory and new resources are.
func (p *plan) watch(a *access, op *driver.Op, offset uint64) {
	t := &p.targets[a.target]
	first := a.target - int32(t.level.Level)
	overrun := p.targets[first].overrun
	if !overrun && (t.uses < 2 || !t.written) {
		return
	}
	target, b := a.target, touched(op, t.level.Image != 0, offset)
	if overrun {
		// The levels are watched as one target. They lie along the first axis, which compressed formats leave unused.
		target = first
		b.lo[0], b.hi[0] = uint64(t.level.Level), uint64(t.level.Level)+1
		if overruns(op) {
			b = everything
		}
	}
	a.hazard = p.hazards.add(target, b)
}

var everything = box{hi: [3]uint64{math.MaxUint32, math.MaxUint32, math.MaxUint32}}

// touched returns the part of a level, or of a buffer from offset on, that an operation reads or writes.
func touched(op *driver.Op, image bool, offset uint64) box {
	var start, size [3]uint64
	switch r := op.Region; {
	case op.Kind == driver.OpCopy:
		start[0], size = offset, [3]uint64{op.Size, 1, 1}
	case !image:
		start[0], size = offset, [3]uint64{r.Size(op.Spec.Format), 1, 1}
	case op.Kind == driver.OpMips, op.Kind == driver.OpCopyTexture:
		return everything
	default:
		if op.Spec.Format.Compressed() {
			// The validation layer of 1.3.239 takes neighbours in a row of blocks for overlaps.
			r.X, r.Width = 0, op.Spec.Width
		}
		// A texture has layers or depth, never both, so they share an axis.
		start = [3]uint64{uint64(r.X), uint64(r.Y), uint64(r.Z + r.Layer)}
		size = [3]uint64{uint64(r.Width), uint64(r.Height), uint64(r.Depth * r.Layers)}
	}
	return box{start, [3]uint64{start[0] + size[0], start[1] + size[1], start[2] + size[2]}}
}

func (p *plan) schedule(s *step) {
	s.phase = max(p.earliest(s.src, false), p.earliest(s.dst, true))
	// With two levels to suit, a phase that suits one may yet be put off by the other.
	single := p.targets[s.src.target].level.Image == 0 || p.targets[s.dst.target].level.Image == 0
	s.phase = p.inLayout(s.src, vk.LayoutTransferSrc, s.phase, single)
	s.phase = p.inLayout(s.dst, vk.LayoutTransferDst, s.phase, single)
	p.mark(s.src, false, s.phase)
	p.mark(s.dst, true, s.phase)
	p.phases = max(p.phases, s.phase+1)
}

// inLayout returns the first phase, from the given one on, in which the target
// has the layout, and arranges for that if need be. Looking back at the layout
// before lets reads and writes of separate regions alternate with no barrier for each.
func (p *plan) inLayout(a access, layout uint32, phase int32, lookBack bool) int32 {
	switch t := &p.targets[a.target]; {
	case t.level.Image == 0:
		return phase
	case t.level.From == layout:
		return max(phase, t.from)
	case lookBack && t.layoutBefore == layout && phase < t.from:
		return max(phase, t.fromBefore)
	default:
		p.move(t, layout, t.to)
		return max(phase, t.from)
	}
}

func (p *plan) move(t *target, layout uint32, barrier int32) {
	c := change{barrier, t.level}
	c.To = layout
	p.changes = append(p.changes, c)
	t.layoutBefore, t.fromBefore = t.level.From, t.from
	t.level.From, t.from = layout, barrier
}

func (p *plan) earliest(a access, write bool) int32 {
	if a.hazard == none {
		return 0
	}
	return p.hazards.earliest(a.hazard, write)
}

func (p *plan) mark(a access, write bool, phase int32) {
	t := &p.targets[a.target]
	t.to = max(t.to, phase+1)
	if a.hazard != none {
		p.hazards.mark(a.hazard, write, phase)
	}
}

// barrier returns the transitions of barrier n, with neighbouring levels joined.
// It is called for each n in turn, and the result lasts until the next call.
func (p *plan) barrier(n int32) []vk.Transition {
	list := p.transitions[:0]
	for ; len(p.changes) > 0 && p.changes[0].barrier == n; p.changes = p.changes[1:] {
		next := p.changes[0].Transition
		if len(list) > 0 {
			last := &list[len(list)-1]
			if last.Image == next.Image && last.Level+last.Levels == next.Level && last.From == next.From && last.To == next.To {
				last.Levels++
				continue
			}
		}
		list = append(list, next)
	}
	if n == p.phases {
		list = append(list, p.untouched...)
	}
	p.transitions = list
	return list
}
