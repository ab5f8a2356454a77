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

// Known reports whether c identifies anything.
func (c Content) Known() bool { return c.size != 0 }

// Index knows which content the device holds, in resources numbered by its
// owner. The zero Index is ready; its owner's lock guards it.
type Index struct {
	copies    map[Content]ring
	links     []link // by resource
	shareable map[shareKey]uint32
}

// ring is the resources of one content, linked in a circle.
type ring struct{ first uint32 }

type link struct{ prev, next uint32 }

// shareKey is all that two resources must agree in to be one.
type shareKey struct {
	content Content
	spec    driver.Spec
}

// Shareable returns the resource that can stand in for one of this content and spec.
func (x *Index) Shareable(c Content, spec *driver.Spec) (id uint32, ok bool) {
	id, ok = x.shareable[shareKey{c, *spec}]
	return id, ok
}

// Add records a resource's content, and reports whether another holds it too.
func (x *Index) Add(id uint32, c Content, spec *driver.Spec, shareable bool) (duplicate bool) {
	if x.copies == nil {
		x.copies, x.shareable = map[Content]ring{}, map[shareKey]uint32{}
	}
	if shareable {
		x.shareable[shareKey{c, *spec}] = id
	}
	for int(id) >= len(x.links) {
		x.links = append(x.links, link{})
	}
	r, duplicate := x.copies[c]
	if !duplicate {
		x.copies[c], x.links[id] = ring{id}, link{id, id}
		return false
	}
	last := x.links[r.first].prev
	x.links[id] = link{last, r.first}
	x.links[last].next, x.links[r.first].prev = id, id
	return true
}

// Remove undoes Add.
func (x *Index) Remove(id uint32, c Content, spec *driver.Spec) {
	if key := (shareKey{c, *spec}); len(x.shareable) > 0 && x.shareable[key] == id {
		delete(x.shareable, key)
	}
	l := x.links[id]
	if l.next == id {
		delete(x.copies, c)
		return
	}
	x.links[l.prev].next, x.links[l.next].prev = l.next, l.prev
	if x.copies[c].first == id {
		x.copies[c] = ring{l.next}
	}
}

// Alone reports whether no other resource holds the content that id was added with.
func (x *Index) Alone(id uint32) bool { return x.links[id].next == id }

// Copies lists the resources that hold some content, oldest first.
func (x *Index) Copies(c Content) []uint32 {
	r, ok := x.copies[c]
	if !ok {
		return nil
	}
	ids := []uint32{r.first}
	for id := x.links[r.first].next; id != r.first; id = x.links[id].next {
		ids = append(ids, id)
	}
	return ids
}
