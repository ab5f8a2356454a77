package glwatch

import (
	"encoding/binary"
	"slices"

	"github.com/resmgr/resmgr/internal/record/dedup"
)

// Less is not worth a finding: uniforms, and textures of one colour.
const leastFinding = 1024

// content is what an image holds: a digest of the uploads since the last that covered it. The zero content is undefined.
type content struct {
	digest [2]uint64
	sent   uint64 // bytes, less those of uploads that were all zeros
}

// knowledge is how much is known of an image's content.
type knowledge uint8

const (
	known knowledge = iota
	sole            // it is from one upload, the object's first, which is not yet among its writes
	unknown
)

// then returns the digest of a content after an upload to a place.
func (held content) then(place uint64, c call) [2]uint64 {
	return digest(held.digest[0], held.digest[1], place, c.Word(wHashHigh), c.Word(wHashLow))
}

// wholePlace is that of an upload that covers its image.
func wholePlace(c call) uint64 { return c.Word(wFormat)<<32 | c.Word(wType) }

func digest(words ...uint64) [2]uint64 {
	bytes := make([]byte, 0, 256)
	for _, w := range words {
		bytes = binary.LittleEndian.AppendUint64(bytes, w)
	}
	bits := dedup.Of(bytes).Bits()
	return [2]uint64{bits[0], bits[1]}
}

// defined follows the content of a call that has just given storage.
func (w *Watcher) defined(o *object, c call) {
	o.exposed = o.exposed || c.kind() == buffer && writtenByOthers(c)
	if o.writes != nil {
		o.writes.redefined(c)
	}
	switch {
	case c.Word(wUploaded) > 0:
		w.upload(o, c, false)
	case c.op() == opImage && c.Word(wFormat)|c.Word(wSize) == 0: // a copy from the framebuffer
		w.obscure(o)
	default:
		w.noteChange(o)
	}
}

func writtenByGPU(target uint32) bool {
	return slices.Contains([]uint32{packBuffer, feedbackBuffer, storageBuffer, counterBuffer, queryBuffer}, target)
}

// writtenByOthers reports whether a call shows that the GPU is to write a buffer, or the program through a lasting map.
func writtenByOthers(c call) bool {
	if writtenByGPU(c.enum(wTarget)) {
		return true
	}
	flags := c.enum(wFlags)
	if c.op() == opBufferStorage {
		return flags&mapPersistent != 0
	}
	return flags != staticDraw && flags != dynamicDraw && flags != streamDraw
}

// written returns the image that an upload goes to, or nil if that is not just one, and whether it is all overwritten.
func (s *storage) written(c call) (m *image, whole bool) {
	target, face := c.target()
	size := c.extent()
	switch {
	case c.kind() == buffer:
		size = extent{c.number(wSize), 1, 1}
	case s.target == textureCube && target == 0: // the direct-state form counts faces as layers
		if size.depth != 1 {
			return nil, false
		}
		face = int(c.number(wZ))
	}
	i, found := s.find(int(c.number(wLevel)), face)
	if !found {
		return nil, false
	}
	return &s.images[i], s.images[i].extent == size
}

func (w *Watcher) upload(o *object, c call, throughView bool) {
	bytes := c.Word(wUploaded)
	if o.booked == nil || bytes == 0 || bytes > mostBytes {
		return
	}
	if size := uint64(o.images[0].width); c.kind() == buffer && (bytes > size || c.Word(wX) > size-bytes) {
		return // small ones come without the driver's verdict
	}
	w.books.Uploaded(o.booked, bytes)
	m, whole := o.written(c)
	if m == nil || throughView {
		w.obscure(o)
		return
	}
	o.unfold()
	hashed, this := c.Word(wContent) != contentUnknown && !o.exposed, writeOf(c, m)
	compared := hashed && bytes >= leastFinding
	first := compared && whole && o.writes == nil && m == &o.images[0] && c.Word(wContent) == contentHashed
	repeated, intact := false, false
	if !first {
		repeated, intact = o.note(this, compared)
	}
	if repeated {
		w.books.Reuploaded(o.booked, bytes, o.writes.repeating, int(o.writes.repeated/o.writes.repeating), c.Stack)
	}
	if intact && !whole {
		return
	}
	place := digest(uint64(this.from[0]), uint64(this.from[1]), uint64(this.from[2]), c.Word(wWidth), c.Word(wHeight), c.Word(wDepth), c.Word(wFormat), c.Word(wType))[0]
	if whole {
		m.content, m.knowledge, place = content{}, known, wholePlace(c)
	}
	if m.content.digest = m.content.then(place, c); !hashed {
		m.knowledge = unknown
	} else if first {
		m.knowledge = sole
	}
	if c.Word(wContent) != contentZeros {
		m.content.sent = min(m.content.sent+bytes, max(m.bytes, bytes))
	}
	w.noteChange(o)
}

// obscure says that an object has changed in a way that is not known.
func (w *Watcher) obscure(o *object) {
	if o.booked == nil {
		return
	}
	for i := range o.images {
		o.images[i].knowledge = unknown
	}
	if o.writes != nil {
		o.writes.standing = nil
	}
	w.noteChange(o)
}

// expose says that shaders or drawing may change an object at any time.
func (w *Watcher) expose(o *object) {
	if o != nil && !o.exposed {
		o.exposed = true
		w.obscure(o)
	}
}

func (w *Watcher) noteChange(o *object) {
	if !o.changed && o.booked != nil {
		o.changed, w.changed = true, append(w.changed, o)
	}
}

// holds returns an object's content as a whole, if that is known and worth comparing.
func (o *object) holds() dedup.Content {
	if o.exposed || o.oneOff {
		return dedup.Content{}
	}
	all, sent := [2]uint64{uint64(o.target)}, uint64(0)
	for _, m := range o.images {
		if m.knowledge == unknown {
			return dedup.Content{}
		}
		all = digest(all[0], all[1], uint64(m.level), uint64(m.face), uint64(m.width), uint64(m.height), uint64(m.depth), uint64(m.format), m.content.digest[0], m.content.digest[1])
		sent += m.content.sent
	}
	if sent < leastFinding {
		return dedup.Content{}
	}
	return dedup.FromBits([3]uint64{all[0], all[1], sent})
}

// tellContents brings the books up to date. It waits for a frame's end, or for the books to note their fullest
// moment, since two textures that are half filled may be alike only so far.
func (w *Watcher) tellContents() {
	fresh := w.changed[:0]
	for _, o := range w.changed {
		o.changed = false
		if o.booked != nil && o.holds() != w.books.Held(o.booked) {
			fresh = append(fresh, o)
			w.books.Holds(o.booked, dedup.Content{})
		}
	}
	for _, o := range fresh {
		w.books.Holds(o.booked, o.holds())
	}
	clear(w.changed)
	w.changed = w.changed[:0]
}
