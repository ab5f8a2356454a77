package glwatch

import "github.com/resmgr/resmgr/internal/record/trace"

// readBack counts what a call fetches from a texture, a buffer or a framebuffer.
func (w *Watcher) readBack(ctx *context, c call) {
	k, named := keyOf(c)
	if !named {
		w.books.ReadBack(nil, fetched(c, image{extent: c.extent()}))
		return
	}
	o := ctx.namesOf(k)[k]
	if o == nil || o.booked == nil {
		return
	}
	w.use(o, trace.CopySource)
	if c.op() == opGetBuffer {
		if c.enum(wTarget) != packBuffer { // what that holds was counted on its way there
			w.books.ReadBack(o.booked, min(c.Word(wSize), o.bytes()))
		}
		return
	}
	target, face := c.target()
	for _, m := range o.images {
		if int(m.level) != int(c.number(wLevel)) || target != 0 && int(m.face) != face {
			continue
		}
		if whole := c.Word(wFlags) != 0; !whole {
			w.books.ReadBack(o.booked, fetched(c, image{extent: c.extent(), format: m.format}))
			return
		}
		w.books.ReadBack(o.booked, fetched(c, m))
	}
}

// fetched returns the bytes of an image in the form that a call asks for.
func fetched(c call, m image) uint64 {
	const mostSide = 1 << 16
	if m.least() <= 0 || m.most() > mostSide {
		return 0
	}
	if pixel := c.Word(wSize); pixel != 0 {
		return uint64(m.width*m.height*m.depth) * pixel
	}
	size, _ := m.format.LevelSize(int(m.width), int(m.height), int(m.depth)) // 0 with an error
	return size
}
