package glwatch

import (
	"cmp"
	"slices"

	"github.com/resmgr/resmgr/internal/record/trace"
)

// No context has so many places of one sort. It bounds what binds that the driver refused can cost.
const mostPlaces = 1024

// bind is one call of a batch, as native/c/gl_binds.c packs it. The driver may have refused it.
type bind struct {
	op           op
	target, unit uint32
	name         uint32
	owner        uint32 // a vertex array, framebuffer or buffer texture, or 0 for the one that is bound
}

// place is where an object can be bound.
type place struct{ target, unit uint32 }

type binding struct {
	place
	object *object
	usage  trace.Usage
}

// bound is objects that are used together: those of a vertex array, of a framebuffer, or of all of a context's units.
type bound struct {
	all    []binding
	usedIn uint64 // the frame, or 0 if there has been a bind since
}

func (b *bound) at(p place) *object {
	for _, it := range b.all {
		if it.place == p {
			return it.object
		}
	}
	return nil
}

// put takes nil for no object.
func (b *bound) put(p place, o *object, usage trace.Usage) {
	b.usedIn = 0
	switch i := slices.IndexFunc(b.all, func(it binding) bool { return it.place == p }); {
	case i >= 0 && o == nil:
		b.all = slices.Delete(b.all, i, i+1)
	case i >= 0:
		b.all[i].object = o
	case o != nil && len(b.all) < mostPlaces:
		b.all = append(b.all, binding{p, o, usage})
	}
}

// containers is a context's vertex arrays, or its framebuffers.
type containers map[uint32]*bound

func (c containers) get(name uint32) *bound {
	if c[name] == nil {
		c[name] = new(bound)
	}
	return c[name]
}

// bindings is what a context has bound.
type bindings struct {
	units                bound // what shaders and indirect calls are given
	staged               bound // buffers that a draw does not use by being bound
	unit                 uint32
	arrays, framebuffers containers
	array, read, drawn   uint32
}

func newBindings() bindings { return bindings{arrays: containers{}, framebuffers: containers{}} }

func bufferUsage(target uint32) trace.Usage {
	switch target {
	case vertexBuffer:
		return trace.Vertex
	case indexBuffer:
		return trace.Index
	case uniformBuffer:
		return trace.Uniform
	case texelBuffer:
		return trace.Texel
	case drawBuffer, dispatchBuffer, countBuffer:
		return trace.Indirect
	case storageBuffer, counterBuffer:
		return trace.Storage
	case feedbackBuffer:
		return trace.Feedback
	case unpackBuffer:
		return trace.CopySource
	case packBuffer, queryBuffer:
		return trace.CopyTarget
	}
	return 0
}

// named returns nil for the name 0.
func (ctx *context) named(k kind, number uint32) *object {
	if number == 0 {
		return nil
	}
	return ctx.object(key{kind: k, number: number})
}

// The argument that a call of one word has beside its target.
const (
	soleUnit = 1 + iota
	soleName
	soleOwner
)

func nextBind(words []uint64) (b bind, rest []uint64) {
	b = bind{op: op(uint8(words[0])), target: uint32(words[0]) >> 16}
	switch first := uint32(words[0] >> 32); uint8(words[0] >> 8) {
	case soleUnit:
		b.unit = first
	case soleName:
		b.name = first
	case soleOwner:
		b.owner = first
	default:
		if len(words) > 1 {
			b.unit, b.name, b.owner = first, uint32(words[1]), uint32(words[1]>>32)
			return b, words[2:]
		}
	}
	return b, words[1:]
}

func (w *Watcher) bindCalls(ctx *context, c call) {
	for words := c.Words[wTarget:]; len(words) > 0; {
		var b bind
		switch b, words = nextBind(words); {
		case b.op >= opDraw:
			w.work(ctx, b)
		case b.op >= opBindFramebuffer:
			w.bindFramebuffer(ctx, b)
		case b.op >= opBindArray:
			w.bindVertices(ctx, b)
		case b.op >= opBindBuffer:
			w.bindBuffer(ctx, b)
		default:
			w.bindTexture(ctx, b)
		}
	}
}

func (w *Watcher) bindTexture(ctx *context, b bind) {
	if b.unit >= firstUnit {
		b.unit -= firstUnit
	}
	switch o := ctx.named(texture, b.name); {
	case b.op == opActiveTexture:
		ctx.unit = b.unit
	case b.op == opBindImage:
		ctx.units.put(place{aTexture, b.unit}, o, trace.Storage)
		w.expose(o)
	case b.op == opBindTexture:
		ctx.units.put(place{b.target, ctx.unit}, cmp.Or(o, ctx.defaults[key{kind: texture, target: uint16(b.target)}]), trace.Sampled)
	case b.target != 0:
		ctx.units.put(place{b.target, b.unit}, o, trace.Sampled)
	case o != nil:
		ctx.units.put(place{cmp.Or(o.target, texelBuffer), b.unit}, o, trace.Sampled)
	default:
		ctx.units.all = slices.DeleteFunc(ctx.units.all, func(it binding) bool { return it.unit == b.unit && it.usage == trace.Sampled })
	}
}

func (w *Watcher) bindBuffer(ctx *context, b bind) {
	switch o, usage := ctx.named(buffer, b.name), bufferUsage(b.target); {
	case b.op == opTexelBuffer:
		if t := cmp.Or(ctx.named(texture, b.owner), ctx.units.at(place{texelBuffer, ctx.unit})); t != nil {
			ctx.texels[t], ctx.units.usedIn = o, 0
		}
	case b.op == opBindIndexed:
		target := cmp.Or(b.target, feedbackBuffer)
		if ctx.units.put(place{target, b.unit}, o, bufferUsage(target)); writtenByGPU(target) {
			w.expose(o)
		}
	case usage == trace.Index:
		ctx.arrays.get(ctx.array).put(place{target: indexBuffer}, o, usage)
	case usage == trace.Indirect:
		ctx.units.put(place{target: b.target}, o, usage)
	default:
		ctx.staged.put(place{target: b.target}, o, usage)
	}
}

func (w *Watcher) bindVertices(ctx *context, b bind) {
	array := cmp.Or(b.owner, ctx.array)
	switch b.op {
	case opBindArray:
		ctx.array = b.owner
	case opDeleteArrays:
		if b.name != 0 {
			delete(ctx.arrays, b.name)
		}
		if ctx.array == b.name {
			ctx.array = 0
		}
	case opAttribute, opPointer:
		o := ctx.staged.at(place{target: vertexBuffer})
		if ctx.arrays.get(array).put(place{vertexBuffer, b.unit}, o, trace.Vertex); b.op == opPointer {
			w.use(o, trace.Vertex) // all sets of texture coordinates have one place
		}
	case opVertexBuffer:
		ctx.arrays.get(array).put(place{vertexBuffer, b.unit}, ctx.named(buffer, b.name), trace.Vertex)
	case opElementBuffer:
		ctx.arrays.get(array).put(place{target: indexBuffer}, ctx.named(buffer, b.name), trace.Index)
	}
}

func (w *Watcher) bindFramebuffer(ctx *context, b bind) {
	framebuffer := cmp.Or(b.owner, ctx.drawn)
	if b.target == readFramebuffer {
		framebuffer = ctx.read
	}
	switch b.op {
	case opBindFramebuffer:
		if b.target != drawFramebuffer {
			ctx.read = b.owner
		}
		if b.target != readFramebuffer {
			ctx.drawn = b.owner
		}
	case opDeleteFramebuffers:
		delete(ctx.framebuffers, b.name)
		if ctx.read == b.name {
			ctx.read = 0
		}
		if ctx.drawn == b.name {
			ctx.drawn = 0
		}
	case opAttachTexture:
		o := ctx.named(texture, b.name)
		ctx.framebuffers.get(framebuffer).put(place{unit: b.unit}, o, trace.RenderTarget)
		w.usedAs(o, trace.RenderTarget)
		w.expose(o)
	case opAttachRenderbuffer:
		ctx.framebuffers.get(framebuffer).put(place{unit: b.unit}, ctx.named(renderbuffer, b.name), trace.RenderTarget)
	}
}
