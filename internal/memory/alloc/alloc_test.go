package alloc

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	simdriver "github.com/resmgr/resmgr/internal/driver/sim"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/memory/lock"
)

const MiB = 1 << 20

// open returns an allocator on a built-in layout, changed by edit. Placing calls no driver.
func open(t *testing.T, layout string, edit func(*driver.Info)) *Allocator {
	drv, err := simdriver.Open(simdriver.Options{Layout: layout})
	if err != nil {
		t.Fatal(err)
	}
	if edit != nil {
		edit(drv.Info())
	}
	l := ledger.New(budget.Profile{}, DeviceSize(drv.Info()))
	a := New(new(lock.Lock), drv, l, 0)
	t.Cleanup(func() {
		if err := a.Validate(l, 0); err != nil {
			t.Error(err)
		}
	})
	return a
}

func place(t *testing.T, a *Allocator, size, align uint64, intent Intent, texture bool) *Allocation {
	t.Helper()
	var al Allocation
	if err := a.Place(&al, &Request{Needs: driver.Needs{Size: size, Align: align, Types: ^uint32(0)}, Intent: intent, Texture: texture}); err != nil {
		t.Fatal(err)
	}
	return &al
}

func sharePage(x, y *Allocation, page uint64) bool {
	return x.block == y.block && x.Offset()/page <= (y.Offset()+y.Size()-1)/page && y.Offset()/page <= (x.Offset()+x.Size()-1)/page
}

func TestBuffersKeepOffTexturesPages(t *testing.T) {
	for _, page := range []uint64{1024, 128 << 10} {
		a := open(t, "", func(info *driver.Info) { info.Limits.Granularity = page })
		var textures []*Allocation
		for _, size := range []uint64{256, 1280, 512} {
			textures = append(textures, place(t, a, size, 256, GPUOnly, true))
		}
		a.Free(textures[1])
		for range 50 {
			b := place(t, a, 128, 16, GPUOnly, false)
			if sharePage(b, textures[0], page) || sharePage(b, textures[2], page) {
				t.Fatalf("page %d: a buffer at %d is beside a texture", page, b.Offset())
			}
		}
	}
}

func TestAtoms(t *testing.T) {
	for _, c := range [][4]uint64{{515, 100, 512, 128}, {990, 10, 960, 40}, {0, 1000, 0, 1000}} {
		if start, length := wholeAtoms(c[0], c[1], 64, 1000); start != c[2] || length != c[3] {
			t.Errorf("%v: got %d, %d", c, start, length)
		}
	}
	a := open(t, "", func(info *driver.Info) {
		info.Limits.Atom = 64
		for i := range info.Types {
			info.Types[i].Flags &^= driver.HostCoherent
		}
	})
	if x, y := place(t, a, 10, 4, Readback, false), place(t, a, 10, 12, Readback, false); sharePage(x, y, 64) || y.Offset()%12 != 0 {
		t.Errorf("ranges at %d and %d", x.Offset(), y.Offset())
	}
}

func TestSmallFirstHeapIsPassedOver(t *testing.T) {
	file := filepath.Join(t.TempDir(), "two.json")
	if err := os.WriteFile(file, []byte(`{"name": "two", "heaps": [{"size": 16777216, "deviceLocal": true}, {"size": 8589934592, "deviceLocal": true}],
		"types": [{"heap": 0, "flags": ["DEVICE_LOCAL"]}, {"heap": 1, "flags": ["DEVICE_LOCAL", "HOST_VISIBLE", "HOST_COHERENT"]}],
		"limits": {"bufferImageGranularity": 1, "nonCoherentAtomSize": 64, "maxMemoryAllocationCount": 4096, "maxMemoryAllocationSize": 1073741824,
		"minUniformBufferOffsetAlignment": 64, "minStorageBufferOffsetAlignment": 16}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	a := open(t, file, nil)
	for range 4 {
		if al := place(t, a, 1920*1080*8, 1024, GPUOnly, true); al.Heap() != 1 {
			t.Errorf("an image is on heap %d", al.Heap())
		}
	}
}

func TestSmallBARIsLeftAlone(t *testing.T) {
	a := open(t, "nvidia-rtx2060-bar", nil)
	for intent, heap := range map[Intent]int{GPUOnly: 0, Direct: 0, Staging: 1, Readback: 1} {
		for _, size := range []uint64{256, 300 * MiB} {
			if al := place(t, a, size, 256, intent, false); al.Heap() != heap {
				t.Errorf("intent %d, %d bytes: heap %d, want %d", intent, size, al.Heap(), heap)
			}
		}
	}
	if bar, _ := a.listFor(5, &Request{}); bar.blockSize > bar.heap.Size/8 {
		t.Errorf("blocks of %d in a heap of %d", bar.blockSize, bar.heap.Size)
	}
}

func TestCommonSmallSizesComeFromPools(t *testing.T) {
	a := open(t, "", nil)
	var all []*Allocation
	seen := map[uint64]bool{}
	for i := range 1000 {
		al := place(t, a, 700, 256, GPUOnly, false)
		if (al.slab != nil) != (i > slabSlots) || al.Offset()%256 != 0 || seen[al.Offset()] {
			t.Fatalf("buffer %d: pooled %v, at %d", i, al.slab != nil, al.Offset())
		}
		all, seen[al.Offset()] = append(all, al), true
	}
	if place(t, a, 100, 4, GPUOnly, false).slab != nil || place(t, a, 768, 256, GPUOnly, true).slab != nil {
		t.Error("a rare size or a texture was pooled")
	}
	for _, al := range all {
		a.Free(al)
	}
	if n := a.blocks[0].live; n != 2 {
		t.Errorf("%d ranges are left, want 2", n)
	}
}

func TestDedicatedBlocksAndTheCountLimit(t *testing.T) {
	a := open(t, "", func(info *driver.Info) { info.Limits.MaxAllocations = 8 })
	req := Request{Needs: driver.Needs{Size: 1000, Align: 256, Types: ^uint32(0), PrefersDedicated: true}}
	for i := range 100 {
		var al Allocation
		if err := a.Place(&al, &req); err != nil || (al.block.size == 1000) != (i < 6) {
			t.Fatalf("%d: %v, in a block of %d", i, err, al.block.size)
		}
	}
	req.RequiresDedicated = true
	if err := a.Place(new(Allocation), &req); err != nil {
		t.Fatal(err)
	}
	if err := a.Place(new(Allocation), &req); !errors.Is(err, driver.ErrOutOfMemory) || len(a.blocks) != 8 {
		t.Errorf("%v, with %d blocks", err, len(a.blocks))
	}
}
