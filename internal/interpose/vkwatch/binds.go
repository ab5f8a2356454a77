package vkwatch

import "github.com/resmgr/resmgr/internal/interpose/stream"

const (
	mostPages   = 1 << 24 // of one sparse bind
	mostTenants = 64      // that are searched at each map
)

// allocation is what is known of a VkDeviceMemory beside its place in the books.
type allocation struct {
	size     uint64
	compared map[*object]bool // the objects in it whose content is known
	tenants  []tenant         // the first few that the host could write
	mapped   bool
	written  bool // shaders or commands may have written some of it
}

type tenant struct {
	*object
	offset, size uint64
}

// page names one of a sparse object's: a plane, a row of that, and a place in the row.
type page [3]uint64

// pages has the number of each bound page's range in the books.
type pages struct {
	slots map[page]int
	spare []int
}

func (w *Watcher) bind(d *device, h handle, e *stream.Event) {
	o, block := d.objects[h], d.objects[handle{memory, e.Word(2)}]
	if o == nil || block == nil {
		return
	}
	in, offset, size := block.in, e.Word(3), e.Word(4)
	w.books.Bind(o.booked, block.booked, offset, size)
	if o.in == nil { // an image with planes is bound several times, and never compared
		o.in, in.written = in, in.written || o.exposed != none
		if o.linear && len(in.tenants) < mostTenants {
			in.tenants = append(in.tenants, tenant{o, offset, size})
		}
	}
	if len(in.compared) > 0 && w.books.Aliased(o.booked) {
		w.exposeAliased(in)
	}
	if o.linear && in.mapped && size*2 > in.size {
		w.expose(o, writable)
	}
}

func (w *Watcher) exposeAliased(in *allocation) {
	for o := range in.compared {
		if w.books.Aliased(o.booked) {
			w.expose(o, aliased)
		}
	}
}

// mapped takes a map for a sign that the host writes an object only if it is mostly of that object. An
// allocator maps whole blocks, and where the GPU shares the host's memory those hold all kinds.
func (w *Watcher) mapped(in *allocation, offset, size uint64) {
	w.notChecked(throughMaps, 0)
	in.mapped = true
	for _, t := range in.tenants {
		if from, to := max(offset, t.offset), min(offset+size, t.offset+t.size); to > from && (to-from)*2 > size {
			w.expose(t.object, writable)
		}
	}
}

// bindPages binds a row of a sparse object's pages, or with no memory unbinds it.
func (w *Watcher) bindPages(d *device, o *object, e *stream.Event) {
	at, pageSize, size, offset := page{e.Word(3), e.Word(4), e.Word(5)}, e.Word(6), e.Word(7), e.Word(9)
	if pageSize == 0 || size/pageSize > mostPages {
		return
	}
	if d.sparse[o] == nil {
		d.sparse[o] = &pages{slots: map[page]int{}}
	}
	p, block := d.sparse[o], d.objects[handle{memory, e.Word(8)}]
	for done := uint64(0); done < size; done, at[2] = done+pageSize, at[2]+1 {
		if slot, bound := p.slots[at]; bound {
			w.books.Unbind(o.booked, slot)
			p.spare = append(p.spare, slot)
			delete(p.slots, at)
		}
		if block == nil {
			continue
		}
		slot := len(p.slots)
		if n := len(p.spare); n > 0 {
			slot, p.spare = p.spare[n-1], p.spare[:n-1]
		}
		p.slots[at] = slot
		w.books.BindAs(o.booked, slot, block.booked, offset+done, min(pageSize, size-done))
	}
	if block != nil {
		w.exposeAliased(block.in)
	}
}
