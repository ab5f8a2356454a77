package host

import (
	"math/bits"

	"github.com/resmgr/resmgr/suballoc"
)

// rangeIndex finds a live range by its address. It is a chained hash table with
// many buckets to an entry, so that neither insert nor find has a branch that is hard to predict.
type rangeIndex struct {
	buckets []uint32
	entries []rangeEntry // 0 is none
	spare   uint32       // a list of unused entries
	shift   uint8
}

const bucketsPerEntry = 8

type rangeEntry struct {
	addr         uintptr
	next, region uint32
	class        uint32 // if not 0, a cache may keep the range
	size         int    // 0 while it does
	taken        suballoc.Range
}

func (x *rangeIndex) bucket(addr uintptr) uint64 {
	return uint64(addr) * 0x9e3779b97f4a7c15 >> (x.shift & 63)
}

// insert needs a spare entry, and returns it for the caller to fill.
func (x *rangeIndex) insert(addr uintptr) *rangeEntry {
	i, head := x.spare, &x.buckets[x.bucket(addr)]
	e := &x.entries[i]
	x.spare = e.next
	e.addr, e.next, *head = addr, *head, i
	return e
}

// find returns the link to the entry that starts where b does, or nil.
func (x *rangeIndex) find(b []byte) *uint32 {
	if i := x.bucket(address(b)); i < uint64(len(x.buckets)) && cap(b) > 0 {
		for link := &x.buckets[i]; *link != 0; link = &x.entries[*link].next {
			if x.entries[*link].addr == address(b) {
				return link
			}
		}
	}
	return nil
}

// remove returns the entry, which is good until the next insert.
func (x *rangeIndex) remove(link *uint32) *rangeEntry {
	i := *link
	e := &x.entries[i]
	*link, e.next, x.spare = e.next, x.spare, i
	return e
}

// keepSpare doubles the table if it has no spare entry. Entries keep their indices.
func (x *rangeIndex) keepSpare() {
	if x.spare != 0 {
		return
	}
	old, n := x.entries, max(2*len(x.entries), 16)
	*x = rangeIndex{
		buckets: make([]uint32, n*bucketsPerEntry), entries: make([]rangeEntry, n),
		spare: 1, shift: uint8(bits.LeadingZeros64(uint64(n*bucketsPerEntry - 1))),
	}
	for i := 1; i < n-1; i++ {
		x.entries[i].next = uint32(i + 1)
	}
	for i := 1; i < len(old); i++ {
		e := x.insert(old[i].addr)
		e.region, e.class, e.size, e.taken = old[i].region, old[i].class, old[i].size, old[i].taken
	}
}
