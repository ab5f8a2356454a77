package device_test

import (
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/driver"
	simdriver "github.com/resmgr/resmgr/internal/driver/sim"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// openWith returns an Allocator whose books are recounted when the test ends.
func openWith(t *testing.T, dev *device.Device, opts device.AllocatorOptions) *device.Allocator {
	opts.Report = io.Discard
	a := must(device.NewAllocator(dev, opts))
	t.Cleanup(func() {
		c, _ := (*memory.Front)(a).Core()
		c.Mu.Lock()
		err := c.Alloc.Validate(c.Ledger, 0)
		c.Mu.Unlock()
		if _ = a.Close(); err != nil {
			t.Error(err)
		}
	})
	return a
}

func onBoth(t *testing.T, test func(t *testing.T, dev *device.Device)) {
	t.Run("sim", func(t *testing.T) { test(t, testdev.Sim(t, sim.Options{})) })
	t.Run("vulkan", func(t *testing.T) { test(t, testdev.Vulkan(t)) })
}

// warmUp opens the short path.
func warmUp(t *testing.T, a *device.Allocator) {
	for range 520 {
		ok(t, a.Free(must(a.Alloc(sized(64), device.AllocOptions{}))))
	}
	a.Trim()
}

func onShortPath(al device.Allocation) bool { return registry.IsOutside(device.HandleOf(al)) }

func sum(all []device.Totals) (s device.Totals) {
	for _, t := range all {
		s = device.Totals{Blocks: s.Blocks + t.Blocks, Allocations: s.Allocations + t.Allocations, BlockBytes: s.BlockBytes + t.BlockBytes, Bytes: s.Bytes + t.Bytes}
	}
	return s
}

func total(a *device.Allocator) device.Totals {
	_, heaps := a.Totals()
	return sum(heaps)
}

func TestExactReachesEveryType(t *testing.T) {
	for _, layout := range sim.Layouts() {
		drv := must(simdriver.Open(simdriver.Options{Layout: layout, EveryType: true, NoContent: true}))
		dev := (*device.Device)(driver.NewDevice(drv))
		t.Cleanup(func() { ok(t, dev.Close()) })
		a := openWith(t, dev, device.AllocatorOptions{MaxBlockSize: 8 * MiB})
		warmUp(t, a)
		for i, typ := range drv.Info().Types {
			small, large := sized(100), sized(4*MiB+1)
			small.TypeBits, large.TypeBits = 1<<i, 1<<i
			must(a.Alloc(small, access(device.Exact)))
			second, own := must(a.Alloc(small, access(device.Exact))), must(a.Alloc(large, access(device.Exact)))
			lazy := typ.Flags&driver.LazilyAllocated != 0
			if second.Type != i || onShortPath(second) == lazy || own.Type != i || !own.Dedicated || own.BlockSize != own.Size {
				t.Errorf("%s, type %d: got types %d and %d, the short path %v, dedicated %v", layout, i, second.Type, own.Type, onShortPath(second), own.Dedicated)
			}
		}
	}
}

func TestMaxBlockSizeAndOnBlock(t *testing.T) {
	onBoth(t, func(t *testing.T, dev *device.Device) {
		held, sizes := map[uint64]uint64{}, []uint64{}
		a := openWith(t, dev, device.AllocatorOptions{MaxBlockSize: 8 * MiB, OnBlock: func(b device.Block, made bool) {
			if made {
				held[b.Memory], sizes = b.Size, append(sizes, b.Size/MiB)
			} else if held[b.Memory] == b.Size {
				delete(held, b.Memory)
			}
		}})
		all := many(a, 40, sized(MiB/2), device.AllocOptions{})
		if !slices.Equal(sizes, []uint64{1, 2, 4, 8, 8}) {
			t.Errorf("blocks of %v MiB", sizes)
		}
		a.EndFrame()
		for _, al := range append(all, must(a.Alloc(sized(5*MiB), device.AllocOptions{}))) {
			if al.BlockSize != held[al.Memory] {
				t.Errorf("a BlockSize of %d in a block of %d", al.BlockSize, held[al.Memory])
			}
			ok(t, a.Free(al))
		}
		kept := len(held)
		if a.Trim(); kept != 1 || len(held) != 0 || a.Snapshot().Frame != 1 {
			t.Errorf("%d empty blocks, and %d after Trim", kept, len(held))
		}
	})
}

func TestRefusedBlocksAreHalved(t *testing.T) {
	for refusals, want := range []uint64{32 * MiB, 16 * MiB, 8 * MiB, 4 * MiB, 1024} {
		for _, pooled := range []bool{false, true} {
			dev, spy := testdev.Spy(testdev.Sim(t, sim.Options{}))
			a, left := openWith(t, dev, device.AllocatorOptions{MaxBlockSize: 256 * MiB}), refusals
			spy.Fail(func(call string, _ int) error {
				if call == "Allocate" && left > 0 {
					left--
					return driver.ErrOutOfMemory
				}
				return nil
			})
			var opts device.AllocOptions
			if pooled {
				opts.Pool = must(a.NewPool(device.PoolOptions{}))
			}
			if al := must(a.Alloc(sized(1024), opts)); al.BlockSize != want {
				t.Errorf("after %d refusals, a block of %d", refusals, al.BlockSize)
			}
		}
	}
}

func TestHeapLimit(t *testing.T) {
	onBoth(t, func(t *testing.T, dev *device.Device) {
		a := openWith(t, dev, device.AllocatorOptions{MaxBlockSize: 256 * MiB, HeapLimits: map[int]uint64{0: 16 * MiB}})
		page := sized(MiB / 4)
		page.TypeBits = 1 << must(a.MemoryType(math.MaxUint32, device.Placement{}))
		many(a, 64, page, device.AllocOptions{})
		_, err := a.Alloc(page, device.AllocOptions{})
		wantError(t, err, device.ErrOutOfMemory, "full")
		if _, heaps := a.Totals(); heaps[0].BlockBytes != 16*MiB || heaps[0].Bytes != 16*MiB {
			t.Errorf("%+v", heaps[0])
		}
		_, err = a.NewPool(device.PoolOptions{TypeBits: page.TypeBits, BlockSize: MiB, MinBlocks: 1})
		wantError(t, err, device.ErrOutOfMemory, "heap is full")
	})
}

func TestBadOptions(t *testing.T) {
	dev := testdev.Sim(t, sim.Options{})
	for word, opts := range map[string]device.AllocatorOptions{
		"ExportTypes": {ExportTypes: map[int]device.HandleType{99: device.OpaqueFD}},
		"HeapLimits":  {HeapLimits: map[int]uint64{9: 1}}, "MaxBlockSize": {BlockSize: 1, MaxBlockSize: 1}, "Margin": {Margin: math.MaxUint64},
	} {
		_, err := device.NewAllocator(dev, opts)
		wantError(t, err, resmgr.ErrInvalid, word)
	}
	a := open(t, dev, 0)
	_, err := a.Alloc(sized(1), device.AllocOptions{Strategy: device.Linear})
	wantError(t, err, resmgr.ErrInvalid, "Strategy")
	wantError(t, a.Rename(device.Allocation{}, "x"), resmgr.ErrStaleHandle, "")
	wantError(t, a.CheckMargins(), errors.ErrUnsupported, "Poison")
	_, err = new(device.Compaction).Pass()
	wantError(t, err, resmgr.ErrInvalid, "NewCompaction")

	var none *device.Allocator
	none.Trim()
	none.EndFrame()
	_, err = none.NewCompaction(device.CompactOptions{})
	if wantError(t, err, resmgr.ErrClosed, "closed"); total(none) != new(device.Pool).Totals() {
		t.Error("a nil Allocator has totals")
	}
}

func TestStrategyOfOneAllocation(t *testing.T) {
	onBoth(t, func(t *testing.T, dev *device.Device) {
		a := openWith(t, dev, device.AllocatorOptions{MaxBlockSize: 8 * MiB})
		warmUp(t, a)
		for _, pool := range []*device.Pool{nil, must(a.NewPool(device.PoolOptions{BlockSize: MiB}))} {
			var all []device.Allocation
			for _, size := range []uint64{256, 16384, 256, 5120, 256, 8192, 256} {
				all = append(all, must(a.Alloc(sized(size), device.AllocOptions{Pool: pool})))
			}
			ok(t, errors.Join(a.Free(all[1]), a.Free(all[3]), a.Free(all[5])))
			for strategy, hole := range map[device.Strategy]int{device.FirstFit: 1, device.BestFit: 3} {
				al := must(a.Alloc(sized(5000), device.AllocOptions{Pool: pool, Strategy: strategy}))
				if ok(t, a.Free(al)); al.Offset != all[hole].Offset {
					t.Errorf("strategy %d took offset %d, want %d", strategy, al.Offset, all[hole].Offset)
				}
			}
		}
	})
}

func TestPoolWithoutABlockSize(t *testing.T) {
	onBoth(t, func(t *testing.T, dev *device.Device) {
		a := openWith(t, dev, device.AllocatorOptions{MaxBlockSize: 8 * MiB})
		pool := must(a.NewPool(device.PoolOptions{Name: "old", MinAlign: 4096}))
		own := sized(1000)
		own.RequiresDedicated = true
		var all []device.Allocation
		for _, needs := range []device.Requirements{sized(10), sized(10), own, sized(5 * MiB)} {
			all = append(all, must(a.Alloc(needs, device.AllocOptions{Pool: pool})))
		}
		want := device.Totals{Blocks: 3, Allocations: 4, BlockBytes: 6*MiB + 1000, Bytes: 5*MiB + 1020}
		if all[1].Offset != 4096 || !all[2].Dedicated || !all[3].Dedicated || pool.Totals() != want || total(a) != want {
			t.Errorf("offset %d, and %+v", all[1].Offset, pool.Totals())
		}
		if pool.Rename("new"); len(a.Snapshot().Blocks) != 3 || a.Snapshot().Blocks[2].Pool != "new" {
			t.Errorf("%+v", a.Snapshot().Blocks)
		}
		for _, al := range all {
			if pool.Close() == nil {
				t.Fatal("a pool in use was closed")
			}
			ok(t, a.Free(al))
		}
		if ok(t, pool.Close()); total(a) != (device.Totals{}) {
			t.Errorf("%+v is left", total(a))
		}
	})
}

func TestTrimOfAPoolKeepsItsMinBlocks(t *testing.T) {
	a := openWith(t, testdev.Sim(t, sim.Options{}), device.AllocatorOptions{MaxBlockSize: 8 * MiB})
	pool := must(a.NewPool(device.PoolOptions{MinBlocks: 1, KeepEmpty: 9}))
	for _, al := range append(many(a, 6, sized(3*MiB), device.AllocOptions{Pool: pool}), must(a.Alloc(sized(1), device.AllocOptions{}))) {
		ok(t, a.Free(al))
	}
	before := pool.Totals()
	if pool.Trim(); before.Blocks != 3 || pool.Totals() != (device.Totals{Blocks: 1, BlockBytes: 8 * MiB}) || total(a).Blocks != 2 {
		t.Errorf("from %+v to %+v, among %+v", before, pool.Totals(), total(a))
	}
}

func TestLinearPoolFillsItsBlocksInOrder(t *testing.T) {
	a := openWith(t, testdev.Sim(t, sim.Options{}), device.AllocatorOptions{MaxBlockSize: 8 * MiB})
	in := device.AllocOptions{Pool: must(a.NewPool(device.PoolOptions{Strategy: device.Linear, BlockSize: 4096, KeepEmpty: 1}))}
	first, second, third := must(a.Alloc(sized(3072), in)), must(a.Alloc(sized(2048), in)), must(a.Alloc(sized(256), in))
	ok(t, errors.Join(a.Free(third), a.Free(second)))
	if again := must(a.Alloc(sized(256), in)); third.Memory != second.Memory || again.Memory != first.Memory || again.Offset != 3072 {
		t.Errorf("%+v, and then %+v", third, again)
	}
}

func TestTotalsNamesAndUserDataOnBothPaths(t *testing.T) {
	onBoth(t, func(t *testing.T, dev *device.Device) {
		path := filepath.Join(t.TempDir(), "trace")
		t.Setenv("RESMGR_TRACE", path)
		a := openWith(t, dev, device.AllocatorOptions{})
		live, bytes := map[device.ID]device.Allocation{}, uint64(0)
		for i := range uint64(1000) {
			needs := sized(1 + i)
			needs.Linear = i%2 == 0
			al := must(a.Alloc(needs, device.AllocOptions{Name: "old", UserData: uintptr(i)}))
			if ok(t, a.Rename(al, "new")); i%3 == 0 {
				ok(t, a.Free(device.Allocation{ID: al.ID}))
			} else {
				live[al.ID], bytes = al, bytes+al.Size
			}
		}
		types, heaps := a.Totals()
		listed := device.Totals{Allocations: len(live), Bytes: bytes}
		for _, b := range a.Snapshot().Blocks {
			listed.Blocks, listed.BlockBytes = listed.Blocks+1, listed.BlockBytes+b.Size
		}
		for _, was := range live {
			al := must(device.Describe(a, was))
			if al.Memory != was.Memory || al.Offset != was.Offset || al.BlockSize != was.BlockSize || al.UserData != was.UserData || al.UserData != uintptr(al.Size-1) {
				t.Fatalf("%d bytes at %d, with user data %d, in a block of %d", al.Size, al.Offset, al.UserData, al.BlockSize)
			}
		}
		if sum(types) != listed || sum(heaps) != listed || total(a) != listed {
			t.Errorf("%+v, and %+v are listed", sum(types), listed)
		}
		wantError(t, a.Close(), resmgr.ErrLeaked, `"new"`)
		file := must(os.Open(must(filepath.Glob(path + "*"))[0]))
		defer file.Close()
		if leak := must(registry.FoldTrace(file)).Leaks[0]; !slices.Equal(leak.Names, []string{"new"}) || leak.Count != listed.Allocations {
			t.Errorf("the trace has %d leaks named %q", leak.Count, leak.Names)
		}
	})
}

func TestExportOfAWholeMemoryType(t *testing.T) {
	dev := testdev.Vulkan(t)
	if err := (*driver.Device)(dev).Driver().Info().CanShare(driver.OpaqueFD); err != nil {
		t.Skip(err)
	}
	typ := must(open(t, dev, 0).MemoryType(math.MaxUint32, device.Placement{Access: device.Upload}))
	a := openWith(t, dev, device.AllocatorOptions{ExportTypes: map[int]device.HandleType{typ: device.OpaqueFD}})
	own, inPool := sized(4096), access(device.Upload)
	own.RequiresDedicated, inPool.Pool = true, must(a.NewPool(device.PoolOptions{Placement: inPool.Placement}))
	for _, al := range []device.Allocation{
		many(a, 2, sized(4096), access(device.Upload))[1], must(a.Alloc(own, access(device.Upload))), must(a.Alloc(own, inPool)),
	} {
		copy(al.Mapped, "shared")
		shared, opts := must(a.Export(al)), access(device.Upload)
		opts.Import = &shared
		if got := must(a.Alloc(sized(4096), opts)).Mapped[:6]; string(got) != "shared" {
			t.Errorf("the import of %+v has %q", shared, got)
		}
		ok(t, os.NewFile(shared.Handle, "export").Close())
	}
}
