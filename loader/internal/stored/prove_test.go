package stored

import (
	"bytes"
	"io"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// Frames that inflate must never be refused for their start.
func FuzzStartOfZstd(f *testing.F) {
	text := bytes.Repeat([]byte("resmgr keeps to its budget. "), 10_000)
	const skippable = "\x50\x2a\x4d\x18\x02\x00\x00\x00hi"
	f.Add(zstd.EncodeTo(nil, text), uint32(1000))
	f.Add(slices.Concat([]byte(skippable), zstd.EncodeTo(nil, text[:20]), zstd.EncodeTo(nil, make([]byte, 300_000))), uint32(140_000))
	decoder, err := zstdDecoder()
	if err != nil {
		f.Fatal(err)
	}
	room := make([]byte, 0, 1<<19)
	f.Fuzz(func(t *testing.T, packed []byte, n uint32) {
		whole, damage := decoder.DecodeAll(packed, room)
		n %= uint32(len(whole) + 1)
		start, err := startZstd(io.NewSectionReader(bytes.NewReader(packed), 0, int64(len(packed))), int64(n))
		if damage == nil && n > 0 && (err != nil || !bytes.Equal(start, whole[:n])) {
			t.Errorf("the first %d of %d bytes differ: %v", n, len(whole), err)
		}
	})
}
