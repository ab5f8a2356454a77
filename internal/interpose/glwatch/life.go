package glwatch

import (
	picture "image"

	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/internal/interpose/thumbnail"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// work takes a call that has the GPU use what is bound. Which units a shader reads is not known, so all count.
func (w *Watcher) work(ctx *context, b bind) {
	switch b.op {
	case opDraw:
		w.useAll(ctx, &ctx.units, ctx.arrays[ctx.array], ctx.framebuffers[ctx.drawn])
	case opDispatch:
		w.useAll(ctx, &ctx.units)
	case opClear:
		w.useAll(ctx, ctx.framebuffers[ctx.drawn])
	case opBlit:
		w.useAll(ctx, ctx.framebuffers[ctx.read], ctx.framebuffers[ctx.drawn])
	case opBlitNamed:
		w.useAll(ctx, ctx.framebuffers[b.name], ctx.framebuffers[b.owner])
	case opRead:
		w.useAll(ctx, ctx.framebuffers[ctx.read])
		w.use(ctx.staged.at(place{target: packBuffer}), trace.CopyTarget)
	}
}

func (w *Watcher) useAll(ctx *context, sets ...*bound) {
	frame := w.books.Frames() + 1
	for _, set := range sets {
		if set == nil || set.usedIn == frame {
			continue
		}
		set.usedIn = frame
		for _, it := range set.all {
			if w.use(it.object, it.usage); it.target == texelBuffer {
				w.use(ctx.texels[it.object], trace.Texel)
			}
		}
	}
}

func (w *Watcher) use(o *object, usage trace.Usage) {
	if o != nil && o.booked != nil {
		w.books.Use(o.booked, usage)
	}
}

func (w *Watcher) usedAs(o *object, usage trace.Usage) {
	if o != nil && o.booked != nil {
		w.books.UsedAs(o.booked, usage)
	}
}

// given follows a call that has given an object storage or data.
func (w *Watcher) given(ctx *context, o *object, c call) {
	switch {
	case c.kind() == buffer:
		w.usedAs(o, bufferUsage(c.enum(wTarget)))
	case c.kind() == renderbuffer:
		w.usedAs(o, trace.RenderTarget)
	case c.Word(wUploaded) > 0:
		w.use(ctx.staged.at(place{target: unpackBuffer}), trace.CopySource)
	}
}

// paint takes samples of an upload to level 0.
func (w *Watcher) paint(o *object, c call) {
	if _, face := c.target(); o.booked == nil || face != 0 || o.images[0].level != 0 {
		return
	}
	format, _ := formats.FromGLTransfer(c.enum(wFormat), c.enum(wType), false)
	switch c.Word(wFormat) {
	case 0: // compressed
		format = o.images[0].format
		if width, height, _ := format.Block(); width != 4 || height != 4 { // the shim has taken them for such
			return
		}
	case alphaLayout: // as of glyphs, which show as grey
		format, _ = formats.FromGLTransfer(redLayout, c.enum(wType), false)
	}
	from, size := picture.Pt(int(int32(c.Word(wX))), int(int32(c.Word(wY)))), picture.Pt(int(int32(c.Word(wWidth))), int(int32(c.Word(wHeight))))
	w.books.Paint(o.booked, picture.Rectangle{Min: from, Max: from.Add(size)}, format, thumbnail.StripOf(c.Event))
}
