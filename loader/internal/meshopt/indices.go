package meshopt

import (
	"errors"
	"fmt"
)

const (
	trianglesHeader, trianglesTail = 0xe1, 16
	indicesHeader, indicesTail     = 0xd1, 4
)

var errNumber = errors.New("the stream has a number of more than 5 bytes")

// A reader gives zeros after an error, so that its caller need only look at the end.
type reader struct {
	data []byte
	at   int
	err  error
}

func (r *reader) byte() uint32 {
	if r.at >= len(r.data) {
		r.err = errShort
		return 0
	}
	r.at++
	return uint32(r.data[r.at-1])
}

func (r *reader) varint() (v uint32) {
	for shift := 0; shift < 32; shift += 7 {
		b := r.byte()
		v |= b & 0x7f << shift
		if b < 0x80 {
			return v
		}
	}
	r.err = errNumber
	return 0
}

func (r *reader) finish() error {
	if r.err == nil && r.at < len(r.data) {
		return errLong
	}
	return r.err
}

func unzigzag(v uint32) uint32 { return v>>1 ^ -(v & 1) }

func decodeIndices(dst, src []byte, stride int) error {
	r := reader{data: src[1 : len(src)-indicesTail]}
	var last [2]uint32
	for at := 0; at < len(dst); at += stride {
		var v uint32
		if r.at < len(r.data) && r.data[r.at] < 0x80 { // most deltas take one byte
			v = r.byte()
		} else {
			v = r.varint()
		}
		last[v&1] += unzigzag(v >> 1)
		if stride == 2 {
			le.PutUint16(dst[at:at+2:at+2], uint16(last[v&1]))
		} else {
			le.PutUint32(dst[at:at+4:at+4], last[v&1])
		}
	}
	return r.finish()
}

// A fifo holds the last 16 values that were pushed.
type fifo[T uint32 | edge] struct {
	values [16]T
	pushed uint
	// overrun is set once a value that was never pushed has been asked for.
	overrun bool
}

type edge struct{ from, to uint32 }

func (f *fifo[T]) push(v T) {
	f.values[f.pushed%16] = v
	f.pushed++
}

// recent returns the newest value for an age of 0.
func (f *fifo[T]) recent(age uint32) T {
	if uint(age) >= f.pushed {
		f.overrun = true
	}
	return f.values[(f.pushed-1-uint(age))%16]
}

// triangles is the state that one triangle leaves for the next.
type triangles struct {
	reader
	table      []byte
	next, last uint32
	edges      fifo[edge]
	vertices   fifo[uint32]
}

func decodeTriangles(dst, src []byte, stride int) error {
	dataAt, tableAt := 1+len(dst)/stride/3, len(src)-trianglesTail
	t := triangles{reader: reader{data: src[dataAt:tableAt]}, table: src[tableAt:]}
	for i, entry := range t.table {
		if entry>>4 == 15 || entry&15 == 15 || i >= 14 && entry != 0 {
			return fmt.Errorf("entry %d of the stream's table is %#02x, which is not allowed", i, entry)
		}
	}
	for i, code := range src[1:dataAt] {
		var a, b, c uint32
		if age, third := uint32(code>>4), uint32(code&15); age < 15 {
			shared := t.edges.recent(age)
			a, b = shared.from, shared.to
			switch {
			case third == 0:
				c = t.fresh()
				t.vertices.push(c)
			case third < 13:
				c = t.vertices.recent(third)
			default:
				c = t.nearLast(third)
				t.vertices.push(c)
			}
		} else {
			a, b, c = t.detached(third)
			t.edges.push(edge{b, a})
		}
		t.edges.push(edge{c, b})
		t.edges.push(edge{a, c})
		if stride == 2 {
			out := (*[6]byte)(dst[6*i:])
			le.PutUint32(out[:], a&0xffff|b<<16)
			le.PutUint16(out[4:], uint16(c))
		} else {
			out := (*[12]byte)(dst[12*i:])
			le.PutUint64(out[:], uint64(a)|uint64(b)<<32)
			le.PutUint32(out[8:], c)
		}
	}
	if t.edges.overrun || t.vertices.overrun {
		return errors.New("a triangle reuses an edge or a vertex that no earlier one has")
	}
	return t.finish()
}

func (t *triangles) fresh() uint32 {
	t.next++
	return t.next - 1
}

// nearLast returns an index that is told by its distance from the last such one, for a code of 13 to 15.
func (t *triangles) nearLast(code uint32) uint32 {
	switch code {
	case 13:
		t.last--
	case 14:
		t.last++
	default:
		t.last += unzigzag(t.varint())
	}
	return t.last
}

// detached decodes a triangle that shares no recent edge.
func (t *triangles) detached(code uint32) (a, b, c uint32) {
	var others uint32
	if code < 14 {
		others = uint32(t.table[code])
	} else if others = t.byte(); others == 0 {
		t.next = 0
	}
	corners := [3]uint32{0, others >> 4, others & 15}
	if code == 15 {
		corners[0] = 15
	}
	// Ages count from before this triangle, so nothing is pushed until all three are known.
	var found [3]uint32
	for i, corner := range corners {
		switch corner {
		case 0:
			found[i] = t.fresh()
		case 15:
			found[i] = t.nearLast(corner)
		default:
			found[i] = t.vertices.recent(corner - 1)
		}
	}
	for i, corner := range corners {
		if corner == 0 || corner == 15 {
			t.vertices.push(found[i])
		}
	}
	return found[0], found[1], found[2]
}
