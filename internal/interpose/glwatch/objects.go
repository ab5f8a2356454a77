package glwatch

import (
	"cmp"
	"fmt"

	"github.com/resmgr/resmgr/internal/interpose/account"
	"github.com/resmgr/resmgr/internal/record/dedup"
)

// key finds a name in a group. Texture 0 is each context's own, one for each target, and cannot be deleted, or leak.
type key struct {
	owner  *context
	number uint32
	target uint16
	kind   kind
}

func (k key) String() string { return fmt.Sprintf("%s %d", k.kind, k.number) }

// name is one that the program has used. It need not have come from glGen.
type name struct {
	*object
	view bool // of an object that another name made
}

// object lasts as long as a name or a view stands for it.
type object struct {
	storage
	writes
	booked  *account.Object // nil while it has no storage
	names   int
	label   string
	exposed bool          // it may change without a call that is seen
	changed bool          // it is in the watcher's list of that name
	told    dedup.Content // what the books think that it holds
}

// keyOf reports false if the call is about no object.
func keyOf(ctx *context, c call) (key, bool) {
	k := key{kind: c.kind(), number: c.enum(wName)}
	if k.number != 0 {
		return k, true
	}
	target, _ := c.target()
	k.owner, k.target = ctx, uint16(target)
	return k, k.kind == texture && isTextureTarget(target)
}

func (g *group) name(k key) *name {
	if g.names[k] == nil {
		g.names[k] = &name{object: &object{names: 1}}
	}
	return g.names[k]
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
	k, ok := keyOf(ctx, c)
	var now storage
	if n := ctx.names[k]; n != nil {
		now, ok = n.storage, ok && !n.view
	}
	next, valid := now.after(c, ctx.limits)
	from, to := ctx.charge(&now), ctx.charge(&next)
	return !ok || !valid || to <= from || w.books.Admit(c.Thread, to-from, true)
}

func (w *Watcher) objectCall(ctx *context, c call) {
	if c.op() >= opNewTextures && c.op() <= opDeleteRenderbuffers {
		w.listCall(ctx.group, c)
		return
	}
	k, ok := keyOf(ctx, c)
	if !ok {
		return
	}
	switch n := ctx.name(k); c.op() {
	case opLabel:
		if !n.view {
			if n.label = c.Text; n.booked != nil {
				w.books.Rename(n.booked, cmp.Or(n.label, k.String()))
			}
		}
	case opView:
		if of := ctx.names[key{kind: texture, number: c.enum(wOther)}]; of != nil && n.booked == nil && n.object != of.object {
			n.object, n.view = of.object, true
			n.names++
		}
	case opImage, opStorage, opMipmap, opBufferData, opBufferStorage, opRenderbuffer, opImportTexture:
		if next, valid := n.after(c, ctx.limits); valid && !n.view {
			w.define(ctx.group, k, n.object, next, c.Stack)
			w.defined(n.object, c)
			w.given(ctx, n.object, c)
		} else {
			w.obscure(n.object)
		}
	case opSubimage, opBufferSubdata:
		w.upload(n.object, c, n.view)
		w.given(ctx, n.object, c)
	case opMapBuffer:
		if access := c.enum(wFlags); access != readOnly && access != mapRead {
			w.obscure(n.object)
		}
	case opChangeTexture, opChangeBuffer:
		w.obscure(n.object)
	case opExposeTexture:
		w.expose(n.object)
	case opSamples:
		w.paint(n, c)
	}
}

func (w *Watcher) listCall(g *group, c call) {
	for _, number := range c.names() {
		switch k := (key{kind: c.kind(), number: uint32(number)}); {
		case k.number == 0:
		case c.op() == opNewTextures:
			w.delete(g, k)
			g.name(k).target = c.enum(wTarget)
		default:
			w.delete(g, k)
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
		d := account.Definition{Name: cmp.Or(o.label, k.String()), Category: k.kind.String(), Spec: o.spec(k.kind)}
		o.booked = w.books.NewEstimated(d, g.charge(&next), stack)
	default:
		w.books.Redefine(o.booked, o.spec(k.kind), g.charge(&next))
	}
}

func (w *Watcher) delete(g *group, k key) {
	n := g.names[k]
	if n == nil {
		return
	}
	delete(g.names, k)
	if n.names--; n.names == 0 {
		w.unbook(n.object)
		delete(g.texels, n.object)
	}
}

func (w *Watcher) unbook(o *object) {
	if o.booked != nil {
		w.tellContents()
		w.books.Destroy(o.booked)
		o.booked, o.told, o.writes = nil, dedup.Content{}, writes{}
	}
}
