package vkwatch

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/interpose/stream"
	"github.com/resmgr/resmgr/internal/record/dedup"
	"github.com/resmgr/resmgr/pixel"
)

const (
	leastFinding = 1024 // less is not worth one: uniforms, and textures of one colour
	mostWrites   = 128  // of one plane that are kept, which bounds the search at each upload
	// An object that has been given other content so often is like a STREAM buffer of OpenGL, and is never a duplicate.
	streamed = 2
)

// The words of .vkUpload, after the device, the object and its type. .vkMipmap and .vkReadBack begin alike.
const (
	wAspect = 3 + iota
	wLevel
	wLayer
	wWidth
	wHeight
	wDepth
	wX
	wY
	wZ
	wSource
	wGated
	wContent
	wHashHigh
	wHashLow

	wFromLevel, wFilter = wWidth, wHeight // of .vkMipmap
	wLayers, wReader    = wLayer, wX      // of .vkReadBack
)

// The values of wContent.
const (
	unread = iota
	zeros
)

// plane names one aspect of one level and layer of an image. A buffer is the zero plane.
type plane struct{ aspect, level, layer uint64 }

// write is an upload to a box of a plane.
type write struct {
	from, to [3]uint64
	hash     [2]uint64
	counted  bool // in repeating
}

// filling is what a plane holds: a digest of the uploads since the last that covered it.
type filling struct {
	digest   [2]uint64
	sent     uint64 // bytes, less those of uploads that were all zeros
	unknown  bool
	standing []write // no two overlap
}

// content is what an object has been sent. It has no planes until the first upload.
type content struct {
	planes    map[plane]*filling
	obscured  bool // a plane that is not among those is unknown, and not just undefined
	changed   bool // since the books were told
	told      dedup.Content
	replaced  int      // times that an upload has lain on other content
	repeated  uint64   // bytes in all that were there already
	repeating uint64   // bytes of the boxes that those went to
	recorded  []uint64 // the stack of a late copy into it
}

func digest(words ...uint64) [2]uint64 {
	bytes := make([]byte, 0, 128)
	for _, w := range words {
		bytes = binary.LittleEndian.AppendUint64(bytes, w)
	}
	sum := dedup.Of(bytes).Bits()
	return [2]uint64{sum[0], sum[1]}
}

func (w *write) overlaps(v *write) bool {
	for i := range w.from {
		if w.from[i] >= v.to[i] || v.from[i] >= w.to[i] {
			return false
		}
	}
	return true
}

func (o *object) filled() *content {
	if o.content == nil {
		o.content = &content{}
	}
	return o.content
}

func (c *content) plane(p plane) *filling {
	if c.planes == nil {
		c.planes = map[plane]*filling{}
	}
	if c.planes[p] == nil {
		c.planes[p] = &filling{unknown: c.obscured}
	}
	return c.planes[p]
}

// bytes returns those of an event's box.
func (w *Watcher) bytes(o *object, e *stream.Event) uint64 {
	spec := w.books.Spec(o.booked)
	if o.buffer {
		return min(e.Word(wWidth), spec.Size)
	}
	const stencil, plane0 = 0x4, 0x10
	var index int
	switch aspect := e.Word(wAspect); {
	case aspect >= plane0:
		index = bits.TrailingZeros64(aspect / plane0)
	case aspect == stencil && spec.Format.HasDepth():
		index = 1
	}
	return boxSize(spec.Format.Plane(index), e)
}

func boxSize(f pixel.Format, e *stream.Event) uint64 {
	size, _ := f.LevelSize(int(e.Word(wWidth)), int(e.Word(wHeight)), int(e.Word(wDepth))) // 0 with an error
	return size
}

func (w *Watcher) extent(o *object, level uint64) [3]uint64 {
	spec := w.books.Spec(o.booked)
	if o.buffer {
		return [3]uint64{spec.Size, 1, 1}
	}
	side := func(n uint32) uint64 { return max(uint64(n)>>level, 1) }
	return [3]uint64{side(spec.Width), side(spec.Height), side(spec.Depth)}
}

func (w *Watcher) upload(d *device, o *object, e *stream.Event) {
	bytes := w.bytes(o, e)
	w.books.Uploaded(o.booked, bytes)
	if o.in != nil && !o.in.compared[o] && w.books.Aliased(o.booked) {
		w.expose(o, aliased)
	}
	source, c, gated := d.objects[handle{buffer, e.Word(wSource)}], o.filled(), e.Word(wGated) != 0
	switch {
	case o.exposed != none:
		w.obscure(o, o.exposed)
		return
	case w.books.Spec(o.booked).Size == 0:
		w.obscure(o, strange)
		return
	case e.Word(wContent) == unread:
		w.obscure(o, unreadable)
		return
	case source != nil && source.in != nil && source.in.written && w.books.Aliased(source.booked):
		w.obscure(o, unreadable)
		return
	case gated && d.hostSignals:
		w.obscure(o, stagedLate)
		return
	case gated:
		d.gated[o] = true
	}
	if o.in != nil {
		o.in.compared[o] = true
	}
	this := write{from: [3]uint64{e.Word(wX), e.Word(wY), e.Word(wZ)}, hash: [2]uint64{e.Word(wHashHigh), e.Word(wHashLow)}}
	for i := range this.to {
		this.to[i] = this.from[i] + e.Word(wWidth+i)
	}
	f := c.plane(plane{e.Word(wAspect), e.Word(wLevel), e.Word(wLayer)})
	if old := c.stand(f, this); old != nil {
		w.repeat(o, old, bytes)
		return
	}
	if this.from == [3]uint64{} && this.to == w.extent(o, e.Word(wLevel)) {
		f.digest, f.sent, f.unknown = [2]uint64{}, 0, false
	}
	f.digest = digest(slices.Concat(f.digest[:], this.from[:], this.to[:], this.hash[:])...)
	if e.Word(wContent) != zeros {
		f.sent += bytes
	}
	w.noteChange(o)
}

// stand returns the write that a new one repeats, or else puts the new one in place of those that it lies on.
func (c *content) stand(f *filling, this write) *write {
	for i := range f.standing {
		if old := &f.standing[i]; old.from == this.from && old.to == this.to {
			if old.hash == this.hash {
				return old
			}
			old.hash = this.hash
			c.replaced++
			return nil
		}
	}
	n := len(f.standing)
	if f.standing = slices.DeleteFunc(f.standing, func(old write) bool { return old.overlaps(&this) }); len(f.standing) < n {
		c.replaced++
	}
	// The newest makes way: were it the oldest, a longer round of uploads would show no repeat at all.
	f.standing = append(f.standing[:min(len(f.standing), mostWrites-1)], this)
	return nil
}

func (w *Watcher) repeat(o *object, old *write, bytes uint64) {
	if bytes < leastFinding {
		return
	}
	c := o.content
	if c.repeated += bytes; !old.counted {
		c.repeating, old.counted = c.repeating+bytes, true
	}
	w.books.Reuploaded(o.booked, bytes, c.repeating, int(c.repeated/c.repeating), c.recorded)
}

// mipmap makes one level of another.
func (w *Watcher) mipmap(o *object, e *stream.Event) {
	if o.exposed != none {
		return
	}
	c, p := o.filled(), plane{e.Word(wAspect), e.Word(wFromLevel), e.Word(wLayer)}
	from := c.plane(p)
	p.level = e.Word(wLevel)
	*c.plane(p) = filling{digest: digest(from.digest[0], from.digest[1], e.Word(wFilter)), unknown: from.unknown}
	w.noteChange(o)
}

func (w *Watcher) readBack(d *device, e *stream.Event) {
	if o := d.objects[handle{objectType(e.Word(2)), e.Word(1)}]; o != nil {
		w.books.ReadBack(o.booked, w.bytes(o, e)*e.Word(wLayers))
	} else if reader := d.objects[handle{buffer, e.Word(wReader)}]; reader != nil { // of a swapchain's image
		w.books.ReadBack(nil, min(boxSize(d.presented, e), w.books.Spec(reader.booked).Size))
	}
}

// obscure says that an object has changed in a way that is not known, and why.
func (w *Watcher) obscure(o *object, why gap) {
	c := o.filled()
	c.planes, c.obscured = nil, true
	if size := w.books.Spec(o.booked).Size; !o.excepted && (size >= leastFinding || size == 0) {
		o.excepted = true
		w.notChecked(why, 1)
	}
	w.noteChange(o)
}

// expose says that an object may change unseen from now on.
func (w *Watcher) expose(o *object, why gap) {
	if o.exposed != none {
		return
	}
	if o.exposed = why; o.content != nil && o.content.planes != nil {
		w.obscure(o, why)
	}
	if o.in != nil {
		delete(o.in.compared, o)
	}
}

func (w *Watcher) noteChange(o *object) {
	if !o.content.changed {
		o.content.changed, w.changed = true, append(w.changed, o)
	}
}

// holds returns an object's content as a whole, if that is known and worth comparing.
func (c *content) holds(s driver.Spec) dedup.Content {
	if c.replaced >= streamed*max(len(c.planes), 1) || c.obscured && len(c.planes) < max(int(s.Levels)*int(s.Layers), 1) {
		return dedup.Content{}
	}
	all := digest(uint64(s.Shape), uint64(s.Format), uint64(s.Width), uint64(s.Height), uint64(s.Depth), uint64(s.Layers), uint64(s.Levels), s.Size)
	var sent uint64
	for p, f := range c.planes {
		if f.unknown {
			return dedup.Content{}
		}
		one := digest(p.aspect, p.level, p.layer, f.digest[0], f.digest[1])
		all[0], all[1], sent = all[0]+one[0], all[1]+one[1], sent+f.sent // a sum, as planes come in any order
	}
	if sent < leastFinding {
		return dedup.Content{}
	}
	return dedup.FromBits([3]uint64{all[0], all[1], min(sent, s.Size)})
}

// tellContents brings the books up to date. It waits for a frame's end, or for the end of an object that has
// content, since two images that are half filled may be alike only so far.
func (w *Watcher) tellContents() {
	fresh := w.changed[:0]
	for _, o := range w.changed {
		c := o.content
		c.changed = false
		if now := c.holds(w.books.Spec(o.booked)); now != c.told {
			c.told, fresh = now, append(fresh, o)
			w.books.Holds(o.booked, dedup.Content{})
		}
	}
	for _, o := range fresh {
		w.books.Holds(o.booked, o.content.told)
	}
	clear(w.changed)
	w.changed = w.changed[:0]
}
