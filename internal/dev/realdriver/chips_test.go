package realdriver_test

import (
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/driver"
)

func TestAChipHasItsOwnDriver(t *testing.T) {
	for chip, want := range map[string]string{"vangogh": "RADV VANGOGH", "navi21": "RADV NAVI21", "tgl": "TGL GT2", "skl": "SKL GT2"} {
		realdriver.On(t, chip, func(t *testing.T) {
			if name := testdev.Vulkan(t).Info().Name; !strings.Contains(name, want) {
				t.Errorf("the GPU is %q, want %q", name, want)
			}
		})
	}
}

func TestTheKernelCountsWhatIsHeld(t *testing.T) {
	const size = 64 << 20
	realdriver.Each(t, func(t *testing.T, chip string) {
		d := (*driver.Device)(testdev.Vulkan(t)).Driver()
		before, _ := realdriver.KernelBytes(t)
		memory, err := d.Allocate(driver.Request{Size: size})
		if err != nil {
			t.Fatal(err)
		}
		held, _ := realdriver.KernelBytes(t)
		d.Free(memory)
		want := uint64(size)
		if chip == "tgl" {
			want += size / 256 // ANV adds room for compression data to every allocation.
		}
		if held-before != want {
			t.Errorf("the allocation took %d bytes, want %d", held-before, want)
		}
		if now, peak := realdriver.KernelBytes(t); now != before || peak != held {
			t.Errorf("after the free the count is %d and the peak %d, want %d and %d", now, peak, before, held)
		}
		if _, peak := realdriver.KernelBytes(t); peak != before {
			t.Errorf("the next peak is %d, want %d", peak, before)
		}
	})
}
