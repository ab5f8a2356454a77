package vkwatch

import (
	"fmt"
	"slices"

	"github.com/resmgr/resmgr/internal/interpose/account"
	"github.com/resmgr/resmgr/internal/interpose/stream"
	"github.com/resmgr/resmgr/internal/record/trace"
)

const sparseBinding = 0x1 // among the flags of a buffer or an image

var (
	madeBy = map[string]objectType{"vkAllocateMemory": memory, "vkCreateBuffer": buffer, "vkCreateImage": image, "vkCreateSwapchainKHR": swapchain}
	nouns  = map[objectType]string{memory: "memory", buffer: "buffer", image: "image", swapchain: "swapchain"}
)

// object is memory, a buffer, an image or a swapchain. A program may have 100,000, so what few need is apart.
type object struct {
	booked *account.Object // nil once it is destroyed
	// in is the memory that it is bound to, unless it is sparse, or the memory that it is.
	in      *allocation
	content *content // nil until it is first written
	usedIn  uint32   // the frame, from 1

	exposed  gap  // why it may change unseen, or none
	excepted bool // it counts among what was not checked
	buffer   bool
	linear   bool // the host can make sense of its bytes
}

// create numbers objects in order of making, which unlike their handles is the same in the next run.
func (w *Watcher) create(d *device, e *stream.Event) {
	h := handle{madeBy[e.Call], e.Word(1)}
	if h.objectType == memory && d.heap(e) == nil {
		return
	}
	w.destroy(d, h)
	w.made[h.objectType]++
	noun, o := nouns[h.objectType], &object{}
	def := account.Definition{Name: fmt.Sprintf("%s %d", noun, w.made[h.objectType]), Category: noun}
	switch h.objectType {
	case memory:
		o.in = &allocation{size: e.Word(2), compared: map[*object]bool{}}
		o.booked = w.books.NewBlock(def.Name, d.heap(e), e.Word(2), e.Word(4) != 0, e.Stack)
	case buffer:
		def.Spec.Size, def.Usage = e.Word(2), usageOf(e.Word(3), bufferUsages)
		o.buffer, o.linear, o.exposed = true, true, exposure(e.Word(4), e.Word(5))
		o.booked = w.books.NewUnbound(def, e.Stack)
		if e.Word(3)&byAddress != 0 {
			w.notChecked(addressed, 1)
		}
	case image:
		def.Spec, def.Usage = imageSpec(e), usageOf(e.Word(11), imageUsages)
		o.linear, o.exposed = e.Word(13) != 0, exposure(e.Word(12), e.Word(10))
		o.booked = w.books.NewUnbound(def, e.Stack)
	default:
		def.Spec, def.Usage = imageSpec(e), usageOf(e.Word(11), imageUsages)|trace.Presented
		d.presented = def.Spec.Format
		o.booked = w.books.NewEstimated(def, swapchainSize(def.Spec), e.Stack)
	}
	d.objects[h] = o
}

func exposure(othersWrite, flags uint64) gap {
	switch {
	case othersWrite != 0:
		return writable
	case flags&sparseBinding != 0:
		return aliased
	}
	return none
}

func (w *Watcher) destroy(d *device, h handle) {
	o := d.objects[h]
	if o == nil {
		return
	}
	if o.content != nil { // not for a staging buffer, which may go between two uploads to one image
		w.tellContents()
	}
	w.books.Destroy(o.booked)
	o.booked, o.content = nil, nil
	delete(d.objects, h)
	delete(d.gated, o)
	delete(d.sparse, o)
	if in := o.in; h.objectType == memory {
		*in = allocation{compared: map[*object]bool{}}
	} else if in != nil {
		in.tenants = slices.DeleteFunc(in.tenants, func(t tenant) bool { return t.object == o })
		delete(in.compared, o)
	}
}
