package blocks

import (
	"encoding/hex"
	"testing"
)

// Each block here has one exact encoding, worked out from the format's tables.
func TestBlocksWithAnExactEncoding(t *testing.T) {
	green := func(encode func(*[8]byte, *[64]byte, int)) func(*[8]byte, *[64]byte) {
		return func(dst *[8]byte, texels *[64]byte) { encode(dst, texels, 1) }
	}
	for _, c := range []struct {
		name   string
		encode func(*[8]byte, *[64]byte)
		greys  []byte // repeated to fill the block
		want   string
	}{
		{"BC1", EncodeBC1, []byte{255, 170, 85, 0}, "ffff000078787878"},
		{"BC4", green(EncodeBC4), []byte{70, 0, 60, 50, 40, 30, 20, 10}, "460088c6fa88c6fa"},
		{"BC4, flat", green(EncodeBC4), []byte{9}, "0909000000000000"},
		{"EAC", green(EncodeEAC), []byte{10, 11, 12, 15}, "0d1d492249000db6"},
		{"EAC, flat", green(EncodeEAC), []byte{9}, "091d924924924924"},
		{"ETC1", EncodeETC1, []byte{161, 103, 141, 123, 103, 161, 123, 141}, "8080804a5a5a00ff"},
	} {
		var texels [64]byte
		for i := range texels {
			texels[i] = c.greys[i/4%len(c.greys)]
		}
		var block [8]byte
		c.encode(&block, &texels)
		if got := hex.EncodeToString(block[:]); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
