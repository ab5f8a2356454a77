package realdriver_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/driver"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOtherDriversAreTheOnesNamed(t *testing.T) {
	realdriver.EachSoftware(t, func(t *testing.T) {
		info := testdev.Vulkan(t).Info()
		want := map[string]string{"discrete": "llvmpipe", "noncoherent": "llvmpipe", "swiftshader": "SwiftShader", "mesa26": "Mesa 26"}[realdriver.Current()]
		if got := info.Name + ", " + info.Version; want == "" || !strings.Contains(got, want) {
			t.Errorf("the driver is %q, want %q", got, want)
		}
	})
}

func TestAMissingFlushOrInvalidateGivesWrongBytes(t *testing.T) {
	// The values say which of the types that can be mapped are coherent.
	for layer, coherent := range map[string]map[int]bool{
		"discrete":    {1: true, 2: false, 3: true},
		"noncoherent": {0: false, 1: false, 2: true},
	} {
		realdriver.On(t, layer, func(t *testing.T) {
			d := (*driver.Device)(testdev.Vulkan(t)).Driver()
			atom := d.Info().Limits.Atom
			for memoryType, coherent := range coherent {
				if flags := d.Info().Types[memoryType].Flags; flags&driver.HostCoherent != 0 != coherent {
					t.Errorf("type %d has the flags %v", memoryType, flags)
				}
				for _, c := range []struct{ flush, invalidate, arrive uint64 }{{2, 2, 2}, {0, 2, 0}, {2, 0, 0}, {1, 2, 1}, {2, 1, 1}} {
					if coherent {
						c.arrive = 2
					}
					want := make([]byte, 2*atom)
					copy(want, bytes.Repeat([]byte{1}, int(c.arrive*atom)))
					if got := copyOnes(t, d, memoryType, c.flush*atom, c.invalidate*atom); !bytes.Equal(got, want) {
						t.Errorf("type %d, atoms %+v: %d bytes arrived", memoryType, c, bytes.Count(got, []byte{1}))
					}
				}
			}
		})
	}
}

// copyOnes has the device copy two atoms, which the host changed from zeros to ones, and returns what the
// host then reads. It flushes only so many bytes of the source, and invalidates so many of the result.
func copyOnes(t *testing.T, d driver.Driver, memoryType int, flush, invalidate uint64) []byte {
	size := 2 * d.Info().Limits.Atom
	memory, err := d.Allocate(driver.Request{Type: memoryType, Size: 2 * size, Map: true})
	check(t, err)
	defer d.Free(memory)
	buffer, err := d.Create(driver.Spec{Size: 2 * size}, memory, 0, 2*size)
	check(t, err)
	defer d.Destroy([]driver.Object{buffer})
	clear(memory.Mapped)
	check(t, d.Flush(memory, 0, 2*size))

	copy(memory.Mapped, bytes.Repeat([]byte{1}, int(size)))
	if flush > 0 {
		check(t, d.Flush(memory, 0, flush))
	}
	serial, err := d.Submit([]driver.Op{{Kind: driver.OpCopy, Src: buffer, Dst: buffer, DstOffset: size, Size: size}})
	check(t, err)
	check(t, d.Wait(serial, time.Minute))
	if invalidate > 0 {
		check(t, d.Invalidate(memory, size, invalidate))
	}
	return bytes.Clone(memory.Mapped[size:])
}

func TestTheBARFillsUp(t *testing.T) {
	realdriver.On(t, "discrete", func(t *testing.T) {
		d := (*driver.Device)(testdev.Vulkan(t)).Driver()
		request := driver.Request{Type: 3, Size: 200 << 20}
		for range 2 {
			first, err := d.Allocate(request)
			check(t, err)
			if _, err := d.Allocate(request); !errors.Is(err, driver.ErrOutOfMemory) {
				t.Errorf("a second 200 MiB of 256 gave %v", err)
			}
			d.Free(first)
		}
	})
}
