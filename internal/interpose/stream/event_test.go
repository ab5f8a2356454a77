package stream

import (
	"encoding/binary"
	"reflect"
	"testing"
)

// record is a question "vkX" with the text "name", one word and one frame.
func record() []byte {
	order := binary.NativeEndian
	b := order.AppendUint32(order.AppendUint32(nil, 48), 77)
	b = order.AppendUint64(order.AppendUint32(append(b, flagAsk, 1, 1, 3), 4), 123)
	return append(order.AppendUint64(order.AppendUint64(b, 1<<40), 0xabc), "vkXname\x00"...)
}

func TestDecode(t *testing.T) {
	d := decoder{calls: map[string]string{}}
	want := Event{Call: "vkX", Words: []uint64{1 << 40}, Text: "name", Stack: []uint64{0xabc}, Thread: 77, Nanos: 123, Ask: true}
	if size, err := d.decode(append(record(), 9)); size != 48 || err != nil || !reflect.DeepEqual(d.event, want) || d.event.Word(1) != 0 {
		t.Errorf("%d, %v, %+v", size, err, d.event)
	}
	for cut := range 48 {
		if _, err := d.decode(record()[:cut]); err == nil {
			t.Errorf("%d bytes are taken for a record", cut)
		}
	}
	// The program can write anything to its ring.
	for at := range recordHeader {
		for value := range 256 {
			b := record()
			b[at] = byte(value)
			if size, err := d.decode(b); err == nil && size != 48 {
				t.Errorf("byte %d as %d gives a size of %d", at, value, size)
			}
		}
	}
}
