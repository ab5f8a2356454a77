package vkwatch

import (
	picture "image"

	"github.com/resmgr/resmgr/internal/interpose/stream"
	"github.com/resmgr/resmgr/internal/interpose/thumbnail"
	"github.com/resmgr/resmgr/internal/record/trace"
)

const (
	bufferView     objectType = 13
	imageView      objectType = 14
	descriptorPool objectType = 22
	descriptorSet  objectType = 23

	byAddress = 0x20000 // a buffer's usage
	// A set is walked in each frame that uses it, and one with n times so many descriptors in every nth.
	walkedEachFrame = 4096
	mostCopied      = 1 << 20 // descriptors
)

// The bits of VkBufferUsageFlags and VkImageUsageFlags.
var (
	bufferUsages = map[uint64]trace.Usage{
		0x1: trace.CopySource, 0x2: trace.CopyTarget, 0x4: trace.Texel, 0x8: trace.Texel | trace.Storage, 0x10: trace.Uniform, 0x20: trace.Storage,
		0x40: trace.Index, 0x80: trace.Vertex, 0x100: trace.Indirect, 0x800: trace.Feedback,
		0x400: trace.RayTracing, 0x80000: trace.RayTracing, 0x100000: trace.RayTracing,
	}
	imageUsages = map[uint64]trace.Usage{
		0x1: trace.CopySource, 0x2: trace.CopyTarget, 0x4: trace.Sampled, 0x8: trace.Storage, 0x10: trace.RenderTarget, 0x20: trace.RenderTarget,
		0x40: trace.Transient, 0x80: trace.InputAttachment,
	}
)

func usageOf(flags uint64, bits map[uint64]trace.Usage) (usage trace.Usage) {
	for ; flags != 0; flags &= flags - 1 {
		usage |= bits[flags&-flags]
	}
	return usage
}

// holder is a descriptor set or a framebuffer.
type holder struct {
	objects map[uint64]*object // by binding and element, or by attachment
	usedIn  uint64
}

// holders is what stands between a device's commands and its buffers and images.
type holders struct {
	views map[handle]*object
	sets  map[handle]*holder
	pools map[uint64]map[uint64]bool // the sets of each
}

func newHolders() holders {
	return holders{map[handle]*object{}, map[handle]*holder{}, map[uint64]map[uint64]bool{}}
}

func (hs *holders) forget(h handle) {
	delete(hs.views, h)
	delete(hs.sets, h)
	if h.objectType == descriptorPool {
		for set := range hs.pools[h.value] {
			delete(hs.sets, handle{descriptorSet, set})
		}
		delete(hs.pools, h.value)
	}
}

func (hs *holders) put(h handle, place uint64, o *object) {
	set := hs.sets[h]
	if set == nil {
		set = &holder{objects: map[uint64]*object{}}
		hs.sets[h] = set
	}
	if o == nil {
		delete(set.objects, place)
	} else {
		set.objects[place] = o
	}
	if len(set.objects) < walkedEachFrame {
		set.usedIn = 0
	}
}

// behind returns the buffer or image that a handle is or shows, or nil.
func (d *device) behind(h handle) *object {
	if h.objectType == imageView || h.objectType == bufferView {
		return d.views[h]
	}
	return d.objects[h]
}

// hold takes an event that changes what a view, a set or a framebuffer stands for.
func (d *device) hold(e *stream.Event) {
	switch value := e.Word(1); e.Call {
	case ".vkHolds":
		h := handle{objectType(e.Word(2)), value}
		for i := 3; i+2 < len(e.Words); i += 3 {
			if o := d.behind(handle{objectType(e.Word(i + 1)), e.Word(i + 2)}); h.objectType == imageView || h.objectType == bufferView {
				d.views[h] = o
			} else {
				d.put(h, e.Word(i), o)
			}
		}
	case ".vkCopySet":
		if from := d.sets[handle{descriptorSet, e.Word(3)}]; from != nil {
			for i := range min(e.Word(5), mostCopied) {
				d.put(handle{descriptorSet, value}, e.Word(2)+i, from.objects[e.Word(4)+i])
			}
		}
	case ".vkNewSets":
		if d.pools[value] == nil {
			d.pools[value] = map[uint64]bool{}
		}
		for _, set := range e.Words[2:] {
			d.pools[value][set] = true
		}
	case ".vkFreeSets":
		for _, set := range e.Words[2:] {
			delete(d.pools[value], set)
			delete(d.sets, handle{descriptorSet, set})
		}
	case ".vkResetPool":
		d.forget(handle{descriptorPool, value})
	}
}

// use takes pairs of a type and a handle, which submitted commands use. Which descriptors a shader reads is not known, so all count.
func (w *Watcher) use(d *device, pairs []uint64) {
	frame := w.books.Frames() + 1
	mark := func(o *object) {
		if o != nil && o.booked != nil && o.usedIn != uint32(frame) {
			o.usedIn = uint32(frame)
			w.books.Use(o.booked, 0)
		}
	}
	for ; len(pairs) >= 2; pairs = pairs[2:] {
		h := handle{objectType(pairs[0]), pairs[1]}
		set := d.sets[h]
		if set == nil {
			mark(d.behind(h))
		} else if set.usedIn == 0 || frame > set.usedIn+uint64(len(set.objects)/walkedEachFrame) {
			set.usedIn = frame
			for _, o := range set.objects {
				mark(o)
			}
		}
	}
}

// paint takes samples of an upload to level 0.
func (w *Watcher) paint(o *object, e *stream.Event) {
	point := func(x, y int) picture.Point { return picture.Pt(int(int32(e.Word(x))), int(int32(e.Word(y)))) }
	from := point(wX, wY)
	w.books.Paint(o.booked, picture.Rectangle{Min: from, Max: from.Add(point(wWidth, wHeight))}, w.books.Spec(o.booked).Format, thumbnail.StripOf(e))
}
