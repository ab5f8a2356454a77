// Package dedup finds resources that were made from the same bytes. Content is
// told by its length and 128-bit XXH3 hash, which is safe against accident but
// not against files that were built to collide.
package dedup

import (
	"github.com/zeebo/xxh3"

	"github.com/resmgr/resmgr/internal/driver"
)

// Content identifies some bytes. The zero Content is unknown.
type Content struct {
	hash xxh3.Uint128
	size uint64
}

// Of identifies data.
func Of(data []byte) Content { return Content{xxh3.Hash128(data), uint64(len(data))} }

// Bits returns c as a trace stores it.
func (c Content) Bits() [3]uint64 { return [...]uint64{c.hash.Hi, c.hash.Lo, c.size} }

// FromBits undoes Bits.
func FromBits(b [3]uint64) Content { return Content{xxh3.Uint128{Hi: b[0], Lo: b[1]}, b[2]} }

// Size returns the length of the bytes.
func (c Content) Size() uint64 { return c.size }

// Known reports whether c identifies anything.
func (c Content) Known() bool { return c.size != 0 }

// key folds the length into the hash, which makes an Index a third smaller.
func (c Content) key() xxh3.Uint128 {
	return xxh3.Uint128{Hi: c.hash.Hi, Lo: c.hash.Lo + c.size*0x9E3779B97F4A7C15}
}

// Key is all that two resources must agree in to be one.
type Key struct {
	Content Content
	Spec    driver.Spec
	Traits  uint64 // the rest of their descriptors
}

// Index knows which content the device holds, in resources numbered by its
// owner. The zero Index is ready; its owner's lock guards it.
type Index struct {
	copies    map[xxh3.Uint128]ring
	links     []link // by resource
	shareable map[Key]uint32
	keys      map[uint32]Key // of those that are shareable
}

// ring is the resources of one content, linked in a circle.
type ring struct{ first, count uint32 }

type link struct{ prev, next uint32 }

// Shareable returns the resource that can stand in for one of this key.
func (x *Index) Shareable(key *Key) (id uint32, ok bool) {
	id, ok = x.shareable[*key]
	return id, ok
}

// Add records a resource's content, and reports whether another holds it too.
// Unless shareAs is nil, the resource becomes Shareable.
func (x *Index) Add(id uint32, c Content, shareAs *Key) (duplicate bool) {
	if x.copies == nil {
		x.copies, x.shareable, x.keys = map[xxh3.Uint128]ring{}, map[Key]uint32{}, map[uint32]Key{}
	}
	if shareAs != nil {
		x.shareable[*shareAs], x.keys[id] = id, *shareAs
	}
	for int(id) >= len(x.links) {
		x.links = append(x.links, link{})
	}
	r, duplicate := x.copies[c.key()]
	if !duplicate {
		x.copies[c.key()], x.links[id] = ring{id, 1}, link{id, id}
		return false
	}
	last := x.links[r.first].prev
	x.links[id] = link{last, r.first}
	x.links[last].next, x.links[r.first].prev = id, id
	x.copies[c.key()] = ring{r.first, r.count + 1}
	return true
}

// Remove undoes Add.
func (x *Index) Remove(id uint32, c Content) {
	if key, ok := x.keys[id]; ok {
		delete(x.shareable, key)
		delete(x.keys, id)
	}
	l := x.links[id]
	if l.next == id {
		delete(x.copies, c.key())
		return
	}
	x.links[l.prev].next, x.links[l.next].prev = l.next, l.prev
	r := x.copies[c.key()]
	if r.count--; r.first == id {
		r.first = l.next
	}
	x.copies[c.key()] = r
}

// Count returns how many resources hold some content.
func (x *Index) Count(c Content) int { return int(x.copies[c.key()].count) }

// Alone reports whether no other resource holds the content that id was added with.
func (x *Index) Alone(id uint32) bool { return x.links[id].next == id }

// Copies lists the resources that hold some content, oldest first.
func (x *Index) Copies(c Content) []uint32 {
	r, ok := x.copies[c.key()]
	if !ok {
		return nil
	}
	ids := []uint32{r.first}
	for id := x.links[r.first].next; id != r.first; id = x.links[id].next {
		ids = append(ids, id)
	}
	return ids
}
