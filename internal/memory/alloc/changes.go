package alloc

import "github.com/resmgr/resmgr/internal/record/trace"

// changes is the blocks that a trace has yet to be told of.
type changes struct {
	watched bool
	stirred []*Block
	state   trace.BlockState // what Changes yields, so that it allocates nothing
}

// Watch starts or stops the noting of changes. At the start, every block counts as changed.
func (a *Allocator) Watch(on bool) {
	a.changes.watched = on
	for _, b := range a.blocks {
		b.told = [3]uint64{}
		a.stir(b)
	}
}

// stir notes that a block may have changed.
func (a *Allocator) stir(b *Block) {
	if a.changes.watched && !b.stirred {
		b.stirred, a.changes.stirred = true, append(a.changes.stirred, b)
	}
}

// Changes passes on each charged block that has come, changed or gone since the last call.
func (a *Allocator) Changes(tell func(*trace.BlockState)) {
	c := &a.changes
	for _, l := range a.lists { // borrowers note nothing
		for i := 0; l.lent > 0 && i < len(l.blocks); i++ {
			if b := l.blocks[i]; b.lent {
				a.stir(b)
			}
		}
	}
	for _, b := range c.stirred {
		var now [3]uint64
		c.state, b.stirred = trace.BlockState{}, false
		if c.state.ID = b.id; !b.promised && !b.gone {
			b.visit()
			c.state = b.state()
			b.leave()
			now = [3]uint64{c.state.Used + 1, c.state.Taken, c.state.LargestFree}
		}
		if now != b.told {
			b.told = now
			tell(&c.state)
		}
	}
	clear(c.stirred)
	c.stirred = c.stirred[:0]
}
