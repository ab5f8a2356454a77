package glwatch

import "slices"

// It bounds the search at each upload. A cube with all its levels has under 100 images.
const mostWrites = 128

// write is an upload to a box of one image.
type write struct {
	level, face int
	from, to    [3]int64
	what        [2]uint64 // its bytes, and all else that decides what the image makes of them
	bytes       uint64
	counted     bool // in repeating
	lapsed      bool // the image has been given storage anew
}

// writes finds the uploads that bring an object what it was last given there.
type writes struct {
	standing  []write // no two overlap
	repeated  uint64  // bytes in all
	repeating uint64  // bytes of the boxes that those went to
}

func writeOf(c call, m *image) write {
	w := write{level: int(m.level), face: int(m.face), from: [3]int64{c.number(wX), c.number(wY), c.number(wZ)}, bytes: c.Word(wUploaded)}
	size := c.extent()
	if c.kind() == buffer {
		size.width = c.number(wSize)
	}
	if m.depth == 1 {
		w.from[2] = 0 // the direct-state form has a cube's face there
	}
	w.to = [3]int64{w.from[0] + size.width, w.from[1] + size.height, w.from[2] + size.depth}
	w.what = m.what(content{}.then(wholePlace(c), c))
	return w
}

// what is that of a write to an image, given the digest that it would leave if it covered the image.
func (m *image) what(sent [2]uint64) [2]uint64 {
	return digest(sent[0], sent[1], uint64(m.format), uint64(m.width), uint64(m.height), uint64(m.depth))
}

// unfold puts an object's first upload among its writes. Most objects get no second, and so are spared that list.
func (o *object) unfold() {
	if len(o.images) > 0 && o.images[0].knowledge == sole {
		m := &o.images[0]
		m.knowledge = known
		o.note(write{level: int(m.level), face: int(m.face), to: [3]int64{m.width, m.height, m.depth}, what: m.what(m.content.digest), bytes: m.content.sent}, true)
	}
}

func (w *write) overlaps(v *write) bool {
	for i := range w.from {
		if w.from[i] >= v.to[i] || v.from[i] >= w.to[i] {
			return false
		}
	}
	return w.level == v.level && w.face == v.face
}

// note takes an upload, and reports whether it repeats one, and whether the image still holds what that one brought.
func (o *object) note(w write, compare bool) (repeated, intact bool) {
	if o.writes == nil {
		if !compare {
			return false, false
		}
		o.writes = new(writes)
	}
	s := o.writes
	for i := range s.standing {
		if old := &s.standing[i]; compare && old.from == w.from && old.to == w.to && old.overlaps(&w) {
			repeated = old.what == w.what
			intact = repeated && !old.lapsed
			if w.counted = old.counted; repeated {
				s.count(&w)
			}
			*old = w
			return repeated, intact
		}
	}
	s.standing = slices.DeleteFunc(s.standing, func(old write) bool { return old.overlaps(&w) })
	if compare {
		// The newest makes way: were it the oldest, a longer round of uploads would show no repeat at all.
		s.standing = append(s.standing[:min(len(s.standing), mostWrites-1)], w)
	}
	return false, false
}

func (s *writes) count(w *write) {
	if s.repeated += w.bytes; !w.counted {
		s.repeating, w.counted = s.repeating+w.bytes, true
	}
}

// redefined follows a call that gives storage. Sending the same bytes to that is still waste, but not so over made mipmaps.
func (s *writes) redefined(c call) {
	if c.op() == opMipmap {
		base, last, _ := c.mipmapLevels()
		s.standing = slices.DeleteFunc(s.standing, func(w write) bool { return w.level > base && w.level <= last })
		return
	}
	_, face := c.target()
	for i := range s.standing {
		w := &s.standing[i]
		w.lapsed = w.lapsed || c.op() != opImage || w.level == int(c.number(wLevel)) && w.face == face
	}
}
