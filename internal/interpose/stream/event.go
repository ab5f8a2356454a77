// Package stream reads the events that the interposers write. native/c/stream.h is its other end.
package stream

import (
	"encoding/binary"
	"errors"
)

const (
	recordHeader = 24
	nanosAt      = 16
	flagAsk      = 2
)

// ErrDamaged means that a ring holds what no interposer wrote.
var ErrDamaged = errors.New("its events are damaged, as by a stray write in the program")

// Event is one call. Its slices are good until the next is read.
type Event struct {
	// Call is the name of an API's function, or else starts with a dot.
	Call   string
	Words  []uint64
	Text   string
	Stack  []uint64 // return addresses, innermost first
	Thread uint32
	Nanos  uint64 // on the monotonic clock
	// Ask says that the call has yet to be made, and waits to be allowed.
	Ask bool
}

// Word returns one of Words, or 0 past their end.
func (e *Event) Word(i int) uint64 {
	if i < len(e.Words) {
		return e.Words[i]
	}
	return 0
}

// decoder makes events of records, and keeps one string for each call.
type decoder struct {
	event Event
	calls map[string]string
}

// decode reads the first record of b, and returns its size.
func (d *decoder) decode(b []byte) (int, error) {
	if len(b) < recordHeader {
		return 0, ErrDamaged
	}
	e, order := &d.event, binary.NativeEndian
	size, words, frames, call, text := int64(order.Uint32(b)), int(b[9]), int(b[10]), int(b[11]), int64(order.Uint32(b[12:]))
	if size > int64(len(b)) || size != (int64(recordHeader+8*(words+frames)+call)+text+7)&^7 {
		return 0, ErrDamaged
	}
	e.Thread, e.Ask, e.Nanos = order.Uint32(b[4:]), b[8]&flagAsk != 0, order.Uint64(b[nanosAt:])
	b = b[recordHeader:]
	numbers := func(into []uint64, n int) []uint64 {
		for ; n > 0; n, b = n-1, b[8:] {
			into = append(into, order.Uint64(b))
		}
		return into
	}
	e.Words = numbers(e.Words[:0], words)
	e.Stack = numbers(e.Stack[:0], frames)
	if e.Call = d.calls[string(b[:call])]; e.Call == "" {
		e.Call = string(b[:call])
		d.calls[e.Call] = e.Call
	}
	e.Text = string(b[call:][:text])
	return int(size), nil
}
