package glwatch

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/interpose/account"
	"github.com/resmgr/resmgr/report"
)

// onVulkan matches the renderers of zink, and of ANGLE's Vulkan back end.
var onVulkan = regexp.MustCompile(`^zink\b|\bANGLE\b.*\bVulkan\b`)

type handle struct {
	egl   bool
	value uint64
}

type context struct {
	handle
	*group
	display   uint64
	destroyed bool // it lasts while it is current
	threads   int  // that have it current
	limits
	bindings
	defaults names // texture 0
}

// group is the contexts that share their objects.
type group struct {
	names      names
	views      map[key]bool        // the names of objects that another name made
	texels     map[*object]*object // the buffers of buffer textures
	contexts   int
	overVulkan bool // the layer counts the memory
}

func (w *Watcher) contextCall(c call) {
	h := handle{strings.HasPrefix(c.Call, "egl"), c.Word(wName)}
	switch display := c.Word(wTarget); c.op() {
	case opCreate:
		w.create(h, display, w.contexts[handle{h.egl, c.Word(wOther)}])
	case opDestroy:
		if ctx := w.contexts[h]; ctx != nil && (!h.egl || ctx.display == display) {
			w.destroy(ctx)
		}
	case opTerminate:
		for _, h := range slices.SortedFunc(maps.Keys(w.contexts), func(a, b handle) int { return cmp.Compare(a.value, b.value) }) {
			if ctx := w.contexts[h]; h.egl && ctx.display == display {
				w.destroy(ctx)
			}
		}
	case opCurrent:
		w.makeCurrent(h, c)
	case opSwap:
		w.tellContents()
		w.books.EndFrame()
	}
}

func (w *Watcher) create(h handle, display uint64, sharing *context) *context {
	ctx := &context{handle: h, display: display, group: &group{names: names{}, views: map[key]bool{}, texels: map[*object]*object{}}, bindings: newBindings(), defaults: names{}}
	if sharing != nil {
		ctx.group = sharing.group
	}
	ctx.contexts++
	// The handle is that of one which went unseen, with its X display.
	if old := w.contexts[h]; old != nil {
		w.destroy(old)
	}
	w.contexts[h] = ctx
	return ctx
}

func (w *Watcher) makeCurrent(h handle, c call) {
	ctx := w.contexts[h]
	if was := w.current[c.Thread]; ctx == nil && was != nil && was.handle == h {
		return // destroyed, and still current
	}
	if w.release(c.Thread); h.value == 0 {
		return
	}
	if ctx == nil {
		ctx = w.create(h, c.Word(wTarget), nil)
	}
	w.current[c.Thread], ctx.threads = ctx, ctx.threads+1
	if ctx.side == 0 && c.Text != "" {
		ctx.limits, ctx.overVulkan = limits{es: c.Word(wFlags) != 0, side: c.number(wSize)}, onVulkan.MatchString(c.Text)
		w.books.OverVulkan = w.books.OverVulkan || ctx.overVulkan
		w.books.Opened(report.Device{Name: c.Text, API: "opengl"}, 0)
	}
}

func (w *Watcher) release(thread uint32) {
	if ctx := w.current[thread]; ctx != nil {
		delete(w.current, thread)
		ctx.threads--
		w.retire(ctx)
	}
}

func (w *Watcher) destroy(ctx *context) {
	delete(w.contexts, ctx.handle)
	ctx.destroyed = true
	w.retire(ctx)
}

// retire ends a context if its time has come, and with the last of a group all that the group still has.
func (w *Watcher) retire(ctx *context) {
	if !ctx.destroyed || ctx.threads > 0 {
		return
	}
	w.tellContents()
	for _, target := range textureTargets {
		w.delete(ctx, key{kind: texture, target: uint16(target)})
	}
	if ctx.contexts--; ctx.contexts > 0 {
		return
	}
	leaked := make([]*account.Object, 0, len(ctx.names))
	for _, o := range ctx.names {
		if o.booked != nil {
			leaked, o.booked = append(leaked, o.booked), nil
		}
	}
	ctx.names = nil // which makes room for the books' work
	w.books.Leak(leaked)
}
