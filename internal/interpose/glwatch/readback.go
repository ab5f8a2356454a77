package glwatch

import "github.com/resmgr/resmgr/internal/record/trace"

// readBack counts what a call fetches from a texture, a buffer or a framebuffer.
func (w *Watcher) readBack(ctx *context, c call) {
	k, named := keyOf(ctx, c)
	if !named {
		w.books.ReadBack(nil, fetched(c, image{extent: c.extent()}))
		return
	}
	n := ctx.names[k]
	if n == nil || n.booked == nil {
		return
	}
	w.use(n.object, trace.CopySource)
	if c.op() == opGetBuffer {
		if c.enum(wTarget) != packBuffer { // what that holds was counted on its way there
			w.books.ReadBack(n.booked, min(c.Word(wSize), n.bytes()))
		}
		return
	}
	target, face := c.target()
	for _, m := range n.images {
		if m.level != int(c.number(wLevel)) || target != 0 && m.face != face {
			continue
		}
		if whole := c.Word(wFlags) != 0; !whole {
			w.books.ReadBack(n.booked, fetched(c, image{extent: c.extent(), format: m.format}))
			return
		}
		w.books.ReadBack(n.booked, fetched(c, m))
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
