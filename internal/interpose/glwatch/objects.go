package glwatch

import (
	"fmt"

	"github.com/resmgr/resmgr/internal/interpose/account"
)

// key finds a name. Texture 0 is each context's own, one for each target, and cannot be deleted, or leak.
type key struct {
	number uint32
	target uint16 // of texture 0
	kind   kind
	_      byte // a key without a gap is hashed as one word
}

func (k key) String() string { return fmt.Sprintf("%s %d", k.kind, k.number) }

// names is those that the program has used. They need not have come from glGen.
type names map[key]*object

// object lasts as long as a name or a view stands for it. It is small, since there may be 100,000.
type object struct {
	storage
	writes  *writes         // nil until it is needed
	booked  *account.Object // nil while it has no storage
	label   *string
	names   int32
	exposed bool // it may change without a call that is seen
	changed bool // it is in the watcher's list of that name
}

// keyOf reports false if the call is about no object.
func keyOf(c call) (key, bool) {
	k := key{kind: c.kind(), number: c.enum(wName)}
	if k.number != 0 {
		return k, true
	}
	target, _ := c.target()
	k.target = uint16(target)
	return k, k.kind == texture && isTextureTarget(target)
}

// namesOf returns those that a key is among.
func (ctx *context) namesOf(k key) names {
	if k.number == 0 {
		return ctx.defaults
	}
	return ctx.names
}

// object makes one for a name that is new.
func (ctx *context) object(k key) *object {
	all := ctx.namesOf(k)
	o := all[k]
	if o == nil {
		o = &object{names: 1}
		all[k] = o
	}
	return o
}

func (o *object) name(k key) string {
	if o.label != nil && *o.label != "" {
		return *o.label
	}
	return k.String()
}

// charge returns what storage costs the budget.
func (g *group) charge(s *storage) uint64 {
	if g.overVulkan {
		return 0
	}
	return s.bytes()
}

// admit leaves nonsense to the driver, which has the right error for it.
func (w *Watcher) admit(ctx *context, c call) bool {
	k, ok := keyOf(c)
	var now storage
	if o := ctx.namesOf(k)[k]; o != nil {
		now, ok = o.storage, ok && !ctx.views[k]
	}
	next, valid := now.after(c, ctx.limits)
	from, to := ctx.charge(&now), ctx.charge(&next)
	return !ok || !valid || to <= from || w.books.Admit(c.Thread, to-from, true)
}

func (w *Watcher) objectCall(ctx *context, c call) {
	if c.op() >= opNewTextures && c.op() <= opDeleteRenderbuffers {
		w.listCall(ctx, c)
		return
	}
	k, ok := keyOf(c)
	if !ok {
		return
	}
	switch o, view := ctx.object(k), ctx.views[k]; c.op() {
	case opLabel:
		if label := c.Text; !view {
			if o.label = &label; o.booked != nil {
				w.books.Rename(o.booked, o.name(k))
			}
		}
	case opView:
		if of := ctx.names[key{kind: texture, number: c.enum(wOther)}]; of != nil && k.number != 0 && o.booked == nil && o != of {
			ctx.names[k], ctx.views[k] = of, true
			of.names++
		}
	case opImage, opStorage, opMipmap, opBufferData, opBufferStorage, opRenderbuffer, opImportTexture:
		if c.op() != opMipmap {
			o.unfold()
		}
		if next, valid := o.after(c, ctx.limits); valid && !view {
			w.define(ctx.group, k, o, next, c.Stack)
			w.defined(o, c)
			w.given(ctx, o, c)
		} else {
			w.obscure(o)
		}
	case opSubimage, opBufferSubdata:
		w.upload(o, c, view)
		w.given(ctx, o, c)
	case opMapBuffer:
		if access := c.enum(wFlags); access != readOnly && access != mapRead {
			w.obscure(o)
		}
	case opChangeTexture, opChangeBuffer:
		w.obscure(o)
	case opExposeTexture:
		w.expose(o)
	case opSamples:
		if !view {
			w.paint(o, c)
		}
	}
}

func (w *Watcher) listCall(ctx *context, c call) {
	for _, number := range c.names() {
		switch k := (key{kind: c.kind(), number: uint32(number)}); {
		case k.number == 0:
		case c.op() == opNewTextures:
			w.delete(ctx, k)
			ctx.object(k).target = c.enum(wTarget)
		default:
			w.delete(ctx, k)
		}
	}
}

// define gives an object other storage, or none.
func (w *Watcher) define(g *group, k key, o *object, next storage, stack []uint64) {
	if next.bytes() < o.bytes() {
		w.tellContents()
	}
	switch o.storage = next; {
	case len(o.images) == 0:
		w.unbook(o)
	case o.booked == nil:
		d := account.Definition{Name: o.name(k), Category: k.kind.String(), Spec: o.spec(k.kind)}
		o.booked = w.books.NewEstimated(d, g.charge(&next), stack)
	default:
		w.books.Redefine(o.booked, o.spec(k.kind), g.charge(&next))
	}
}

func (w *Watcher) delete(ctx *context, k key) {
	o := ctx.namesOf(k)[k]
	if o == nil {
		return
	}
	delete(ctx.namesOf(k), k)
	delete(ctx.views, k)
	if o.names--; o.names == 0 {
		w.unbook(o)
		delete(ctx.texels, o)
	}
}

func (w *Watcher) unbook(o *object) {
	if o.booked != nil {
		w.tellContents()
		w.books.Destroy(o.booked)
		o.booked, o.writes = nil, nil
	}
}
