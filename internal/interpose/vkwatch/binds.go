package vkwatch

import "github.com/resmgr/resmgr/internal/interpose/stream"

const (
	mostPages   = 1 << 24 // of one sparse bind
	fewTenants  = 64      // that are searched at each map
	sparseFlags = 0x1     // the same bit for buffers and images
)

// allocation is what is known of a VkDeviceMemory beside its place in the books.
type allocation struct {
	compared map[*object]bool // the objects in it whose content is known
	tenants  map[*object]bool
	mapped   bool
	written  bool // shaders or commands may have written some of it
}

// page names one of a sparse object's: a plane, a row of that, and a place in the row.
type page [3]uint64

func (w *Watcher) bind(d *device, h handle, e *stream.Event) {
	o, in := d.objects[h], d.objects[handle{memory, e.Word(2)}]
	if o == nil || in == nil {
		return
	}
	w.books.Bind(o.booked, in.booked, e.Word(3), e.Word(4))
	if o.in == nil { // an image with planes is bound several times, and never compared
		o.in, o.offset = in.allocation, e.Word(3)
		o.in.tenants[o] = true
		o.in.written = o.in.written || o.exposed != ""
	}
	if len(in.compared) > 0 && w.books.Aliased(o.booked) {
		w.exposeAliased(in.allocation)
	}
	if in.mapped && o.spec.Size*2 > in.spec.Size {
		w.exposeToHost(o)
	}
}

func (w *Watcher) exposeAliased(in *allocation) {
	for o := range in.compared {
		if w.books.Aliased(o.booked) {
			w.expose(o, aliased)
		}
	}
}

func (w *Watcher) exposeToHost(o *object) {
	if o.objectType == buffer || o.linear {
		w.expose(o, writable)
	}
}

// mapped takes a map for a sign that the host writes an object only if it is mostly of that object. An
// allocator maps whole blocks, and where the GPU shares the host's memory those hold all kinds.
func (w *Watcher) mapped(in *object, offset, size uint64) {
	w.books.NotChecked(throughMaps, 0)
	if in.mapped = true; len(in.tenants) > fewTenants {
		return
	}
	for o := range in.tenants {
		from, to := max(offset, o.offset), min(offset+size, o.offset+o.spec.Size)
		if to > from && (to-from)*2 > size {
			w.exposeToHost(o)
		}
	}
}

// bindPages binds a row of a sparse object's pages, or with no memory unbinds it.
func (w *Watcher) bindPages(d *device, o *object, e *stream.Event) {
	at, pageSize, size, offset := page{e.Word(3), e.Word(4), e.Word(5)}, e.Word(6), e.Word(7), e.Word(9)
	if pageSize == 0 || size/pageSize > mostPages {
		return
	}
	if o.pages == nil {
		o.pages = map[page]int{}
	}
	in := d.objects[handle{memory, e.Word(8)}]
	for done := uint64(0); done < size; done, at[2] = done+pageSize, at[2]+1 {
		if slot, bound := o.pages[at]; bound {
			w.tellContents()
			w.books.Unbind(o.booked, slot)
			o.spareSlots = append(o.spareSlots, slot)
			delete(o.pages, at)
		}
		if in == nil {
			continue
		}
		slot := len(o.pages)
		if n := len(o.spareSlots); n > 0 {
			slot, o.spareSlots = o.spareSlots[n-1], o.spareSlots[:n-1]
		}
		o.pages[at] = slot
		w.books.BindAs(o.booked, slot, in.booked, offset+done, min(pageSize, size-done))
	}
	if in != nil {
		w.exposeAliased(in.allocation)
	}
}
