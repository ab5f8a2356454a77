package texels

import (
	"hash/crc32"
	"math/rand/v2"
	"testing"

	"github.com/resmgr/resmgr/pixel"
)

// An odd side has weights that floats hold inexactly, so the last bit decides a mean that lies halfway.
// The checksum is of what amd64 makes, which fuses no multiplication with an addition.
func TestOddLevelsAreTheSameOnEveryProcessor(t *testing.T) {
	const width, height = 3, 4096
	content := make([]byte, 4*(width*height+height/2))
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	fillAnyMips(content, Header{Format: pixel.RGBA8, Width: width, Height: height, Depth: 1, Layers: 1, Faces: 1, Levels: 2})
	if got, want := crc32.ChecksumIEEE(content), uint32(0x1eae0d03); got != want {
		t.Errorf("the checksum is %#x, want %#x", got, want)
	}
}
