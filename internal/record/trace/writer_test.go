package trace

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"
)

func TestNumbersAreVarints(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for shift := range 64 {
		for _, n := range []uint64{1<<shift - 1, 1 << shift, rng.Uint64() >> shift} {
			for room := range 12 {
				got := number(make([]byte, 1, 1+room), n)
				if want := binary.AppendUvarint([]byte{0}, n); !bytes.Equal(got, want) {
					t.Fatalf("%#x is % x, not % x", n, got, want)
				}
			}
		}
	}
}
