package device_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

const MiB = 1 << 20

func Example() {
	dev, _ := sim.Open(sim.Options{})
	defer dev.Close()
	a, _ := device.NewAllocator(dev, device.AllocatorOptions{})
	defer a.Close()

	// The figures come from vkGetBufferMemoryRequirements.
	needs := device.Requirements{Size: 4096, Align: 256, TypeBits: 0xff, Linear: true}
	al, _ := a.Alloc(needs, device.AllocOptions{Name: "camera", Placement: device.Placement{Access: device.Upload}})
	// Now vkBindBufferMemory(device, buffer, al.Memory, al.Offset).
	n := copy(al.Mapped, "matrices")
	fmt.Println(len(al.Mapped), a.Flush(al, 0, uint64(n)), a.Free(al))
	// Output: 4096 <nil> <nil>
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, target error, word string) {
	t.Helper()
	if !errors.Is(err, target) || !strings.Contains(err.Error(), word) {
		t.Errorf("got %v, want %v about %q", err, target, word)
	}
}

func open(t *testing.T, dev *device.Device, blockSize uint64) *device.Allocator {
	a := must(device.NewAllocator(dev, device.AllocatorOptions{BlockSize: blockSize, Report: io.Discard}))
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func onLayout(t *testing.T, layout string) *device.Allocator {
	return open(t, testdev.Sim(t, sim.Options{Layout: layout}), 0)
}

func many(a *device.Allocator, n int, needs device.Requirements, opts device.AllocOptions) (all []device.Allocation) {
	for range n {
		all = append(all, must(a.Alloc(needs, opts)))
	}
	return all
}

func sized(size uint64) device.Requirements {
	return device.Requirements{Size: size, Align: 256, TypeBits: math.MaxUint32, Linear: true}
}

func access(a device.Access) device.AllocOptions {
	return device.AllocOptions{Placement: device.Placement{Access: a}}
}

// app plays a program that makes and binds objects of its own.
type app struct {
	*device.Allocator
	drv driver.Driver
}

type object struct {
	driver.Object
	device.Allocation
}

func (p app) bind(spec driver.Spec, opts device.AllocOptions) object {
	needs := must(p.drv.Needs(spec))
	al := must(p.Alloc(device.Requirements{Size: needs.Size, Align: needs.Align, TypeBits: needs.Types, Linear: spec.Shape == driver.Buffer}, opts))
	return object{must(p.drv.Create(spec, driver.Memory{Handle: al.Memory}, al.Offset, al.Size)), al}
}

func (p app) end(t *testing.T, objects ...object) {
	for _, o := range objects {
		p.drv.Destroy([]driver.Object{o.Object})
		ok(t, p.Free(o.Allocation))
	}
}

// workload binds buffers and images at random, and passes bytes through all kinds of memory.
func workload(t *testing.T, dev *device.Device) {
	p, rng := app{open(t, dev, 4*MiB), (*driver.Device)(dev).Driver()}, rand.New(rand.NewPCG(1, 2))
	var live []object
	for step := range 1500 {
		size := uint64(1 + rng.IntN(1<<rng.IntN(18)))
		switch {
		case step%50 == 0:
			up, gpu, down := p.bind(driver.Spec{Size: size}, access(device.Upload+device.Access(step/50%2*2))), p.bind(driver.Spec{Size: size}, access(device.GPUOnly)), p.bind(driver.Spec{Size: size}, access(device.Readback))
			want := bytes.Repeat([]byte{byte(step / 50), 1, 2}, int(size))[:size]
			copy(up.Mapped, want)
			ok(t, p.Flush(up.Allocation, 0, size))
			serial := must(p.drv.Submit([]driver.Op{{Kind: driver.OpCopy, Src: up.Object, Dst: gpu.Object, Size: size}, {Kind: driver.OpCopy, Src: gpu.Object, Dst: down.Object, Size: size}}))
			ok(t, errors.Join(p.drv.Wait(serial, 1e10), p.Invalidate(down.Allocation, 0, size)))
			if !bytes.Equal(down.Mapped[:size], want) {
				t.Fatalf("step %d: %d bytes came back changed", step, size)
			}
			p.end(t, up, gpu, down)
		case rng.IntN(300) < len(live):
			i := rng.IntN(len(live))
			p.end(t, live[i])
			live = slices.Delete(live, i, i+1)
		case step%3 == 0:
			side := uint32(1 + rng.IntN(150))
			live = append(live, p.bind(driver.Spec{Shape: driver.Flat, Format: pixel.RGBA8, Width: side, Height: side, Depth: 1, Layers: 1, Levels: 1, Samples: 1, Usage: driver.Sampled, Size: uint64(side * side * 4)}, access(device.GPUOnly)))
		default:
			live = append(live, p.bind(driver.Spec{Size: size, Usage: driver.Uniform}, access(device.Access(rng.IntN(4)))))
		}
	}
	p.end(t, live...)
	ok(t, p.Close())
}

func TestOwnObjectsOnEveryDevice(t *testing.T) {
	t.Run("vulkan", func(t *testing.T) { workload(t, testdev.Vulkan(t)) })
	for _, layout := range sim.Layouts() {
		t.Run(layout, func(t *testing.T) { workload(t, testdev.Sim(t, sim.Options{Layout: layout})) })
	}
}

func TestMemoryTypeChoice(t *testing.T) {
	a := onLayout(t, "nvidia-rtx2060-bar")
	for p, want := range map[device.Placement]int{
		{}: 1, {Access: device.Upload}: 3, {Access: device.Readback}: 4, {Access: device.Dynamic}: 5, {Access: device.Lazy}: 1,
		{Required: device.HostVisible}: 5, {Access: device.Upload, Preferred: device.HostCached}: 4,
		{Preferred: device.DeviceLocal | device.HostCached}: 1,
	} {
		al := must(a.Alloc(sized(64), device.AllocOptions{Placement: p}))
		if first := must(a.MemoryType(math.MaxUint32, p)); al.Type != want || first != want {
			t.Errorf("%+v: type %d and %d, want %d", p, al.Type, first, want)
		}
	}
	// The small BAR heap cannot hold it.
	if al := must(a.Alloc(sized(300*MiB), access(device.Dynamic))); al.Flags&device.DeviceLocal != 0 || !al.Dedicated {
		t.Errorf("type %d", al.Type)
	}
	_, err := a.MemoryType(0b110, device.Placement{Access: device.Upload})
	wantError(t, err, errors.ErrUnsupported, "0b110")
}

func TestBadCalls(t *testing.T) {
	a, other := onLayout(t, ""), onLayout(t, "")
	for word, c := range map[string]struct {
		needs device.Requirements
		opts  device.AllocOptions
	}{
		"Size": {}, "Access": {sized(1), access(9)}, "Upper": {sized(1), device.AllocOptions{Upper: true}},
		"Priority": {sized(1), device.AllocOptions{Priority: float32(math.NaN())}},
		"Align":    {needs: device.Requirements{Size: 1, Align: 1 << 63}},
		"Pool":     {sized(1), device.AllocOptions{Pool: must(other.NewPool(device.PoolOptions{BlockSize: MiB}))}},
	} {
		_, err := a.Alloc(c.needs, c.opts)
		wantError(t, err, resmgr.ErrInvalid, word)
	}
	_, err := a.Alloc(sized(math.MaxUint64), device.AllocOptions{Name: "vast"})
	wantError(t, err, resmgr.ErrOverBudget, `memory "vast"`)
	_, err = a.Alloc(sized(1), device.AllocOptions{NoNewBlock: true})
	wantError(t, err, device.ErrOutOfMemory, "may not open")

	gpu, mapped := must(a.Alloc(sized(100), device.AllocOptions{})), must(a.Alloc(sized(100), access(device.Upload)))
	wantError(t, a.Flush(gpu, 0, 1), resmgr.ErrInvalid, "not mapped")
	wantError(t, a.Invalidate(mapped, 1, 100), resmgr.ErrInvalid, "outside")
	wantError(t, other.Free(gpu), resmgr.ErrStaleHandle, "foreign")
	ok(t, a.Free(gpu))
	wantError(t, a.Free(gpu), resmgr.ErrStaleHandle, "released")
	wantError(t, a.Close(), resmgr.ErrLeaked, "allocator_test.go")
	wantError(t, a.Free(mapped), resmgr.ErrClosed, "closed")
}

func TestDriverBudget(t *testing.T) {
	dev, spy := testdev.Spy(testdev.Sim(t, sim.Options{}))
	a := open(t, dev, 0)
	within := device.AllocOptions{WithinDriverBudget: true, Placement: device.Placement{Required: device.DeviceLocal}}
	needs := sized(300 * MiB)
	needs.TypeBits = 1 << must(a.MemoryType(math.MaxUint32, within.Placement))
	for budget, fits := range map[driver.HeapBudget]bool{
		{}: true, {Budget: math.MaxUint64}: true, {Budget: 400 * MiB, Usage: 200 * MiB}: false, {Budget: MiB, Usage: 2 * MiB}: false,
	} {
		spy.SetBudgets([]driver.HeapBudget{budget})
		if _, err := a.Alloc(needs, within); (err == nil) != fits {
			t.Errorf("%+v: %v", budget, err)
		}
		pool := must(a.NewPool(device.PoolOptions{TypeBits: needs.TypeBits, BlockSize: needs.Size}))
		if _, err := a.Alloc(needs, device.AllocOptions{Pool: pool, WithinDriverBudget: true}); (err == nil) != fits {
			t.Errorf("%+v, in a pool: %v", budget, err)
		}
		if h := a.Snapshot().Heaps[0]; h.DriverBudget != min(budget.Budget, h.Size) {
			t.Errorf("%+v: reported as %d", budget, h.DriverBudget)
		}
	}
}

func TestPools(t *testing.T) {
	for strategy := range device.Linear + 1 {
		a := open(t, testdev.Vulkan(t), 0)
		opts := device.PoolOptions{Name: "p", Strategy: strategy, BlockSize: 4096, MinBlocks: 1, MaxBlocks: 4, KeepEmpty: 2}
		if strategy == device.Slots {
			opts.SlotSize = 1024
		}
		pool := must(a.NewPool(opts))
		expect := func(blocks int, free uint64) {
			t.Helper()
			vram, _ := a.Budgets()
			if stats, n := pool.Stats(); n != blocks || stats.Free != free || vram.Used != uint64(blocks)*4096 || pool.Validate() != nil {
				t.Errorf("strategy %d: %+v in %d blocks, charged %d", strategy, stats, n, vram.Used)
			}
		}
		expect(1, 4096)
		in := device.AllocOptions{Pool: pool}
		_, err := a.Alloc(sized(5000), in)
		wantError(t, err, errors.ErrUnsupported, "do not fit")
		expect(1, 4096)
		if al, err := a.Alloc(sized(1024), device.AllocOptions{Pool: pool, Upper: true}); strategy != device.Linear {
			wantError(t, err, errors.ErrUnsupported, "not Linear")
		} else if ok(t, a.Free(al)); al.Offset != 3072 {
			t.Errorf("the upper stack starts at %d", al.Offset)
		}
		var all []device.Allocation
		for range 16 {
			all = append(all, must(a.Alloc(sized(1024), in)))
		}
		_, err = a.Alloc(sized(1), in)
		wantError(t, err, device.ErrOutOfMemory, `4 blocks of pool "p"`)
		if expect(4, 0); pool.Close() == nil {
			t.Error("a pool in use was closed")
		}
		for _, al := range all {
			ok(t, a.Free(al))
		}
		expect(2, 8192)
		ok(t, pool.Close())
		expect(0, 0)
		_, err = a.Alloc(sized(1), in)
		wantError(t, err, resmgr.ErrInvalid, "closed")
	}
}

func TestBadPools(t *testing.T) {
	a := onLayout(t, "")
	for word, opts := range map[string]device.PoolOptions{
		"BlockSize": {BlockSize: math.MaxUint64}, "MinAlign": {MinAlign: 3}, "Strategy": {Strategy: 9}, "SlotSize": {BlockSize: 1, Strategy: device.Slots},
		"MinBlocks": {BlockSize: 1, MinBlocks: 2, MaxBlocks: 1}, "negative": {BlockSize: 1, KeepEmpty: -1},
	} {
		_, err := a.NewPool(opts)
		wantError(t, err, resmgr.ErrInvalid, word)
	}
	_, err := a.NewPool(device.PoolOptions{Name: "vast", BlockSize: 1 << 30, MinBlocks: 9})
	wantError(t, err, resmgr.ErrOverBudget, `pool "vast"`)
	if vram, _ := a.Budgets(); vram.Peak != 0 {
		t.Errorf("%+v", vram)
	}
}

func TestDefragmentOffersMoves(t *testing.T) {
	a := open(t, testdev.Vulkan(t), MiB)
	opts := access(device.Upload)
	opts.Movable = true
	live := map[[2]uint64]byte{}
	var holes []device.Allocation
	for i := range 2000 {
		al := must(a.Alloc(sized(10_240), opts))
		if al.Mapped[0] = byte(i); i%4 == 0 {
			live[[2]uint64{al.Memory, al.Offset}] = byte(i)
		} else {
			holes = append(holes, al)
		}
	}
	for _, al := range holes {
		ok(t, a.Free(al))
	}
	for moves := must(a.Defragment(100_000)); len(moves) > 0; moves = must(a.Defragment(100_000)) {
		if len(moves) > 9 {
			t.Fatalf("%d moves at once", len(moves))
		}
		for _, m := range moves {
			from := [2]uint64{m.From.Memory, m.From.Offset}
			if want, there := live[from]; !there || m.From.Mapped[0] != want {
				t.Fatalf("%v is not a live allocation", from)
			}
			copy(m.To.Mapped, m.From.Mapped)
			live[[2]uint64{m.To.Memory, m.To.Offset}] = live[from]
			delete(live, from)
			ok(t, a.Free(m.From))
		}
	}
	if s := a.Snapshot(); len(s.Resources) != 500 || len(live) != 500 || s.Heaps[0].Blocks > 6 {
		t.Errorf("%d allocations in %d blocks", len(s.Resources), s.Heaps[0].Blocks)
	}
}

func TestDefragmentNeverChainsMoves(t *testing.T) {
	for seed := range uint64(20) {
		a, rng := open(t, testdev.Sim(t, sim.Options{}), MiB), rand.New(rand.NewPCG(seed, 1))
		var holes []device.Allocation
		for range 600 {
			if al := must(a.Alloc(sized(1+rng.Uint64N(200_000)), device.AllocOptions{Movable: true})); rng.IntN(10) < 6 {
				holes = append(holes, al)
			}
		}
		for _, al := range holes {
			ok(t, a.Free(al))
		}
		for moves := must(a.Defragment(1 << 30)); len(moves) > 0; moves = must(a.Defragment(1 << 30)) {
			moves = append(moves, must(a.Defragment(1<<30))...)
			targets := map[[2]uint64]bool{}
			for _, m := range moves {
				if targets[[2]uint64{m.From.Memory, m.From.Offset}] {
					t.Fatalf("seed %d: a move starts where an open one ends", seed)
				}
				targets[[2]uint64{m.To.Memory, m.To.Offset}] = true
				ok(t, a.Free(m.From))
			}
		}
		if h := a.Snapshot().Heaps[0]; h.Reserved > h.Used+h.Used/10+MiB {
			t.Errorf("seed %d: %+v", seed, h)
		}
	}
}

func TestDeclinedMovesLeaveTheirBlocksUsable(t *testing.T) {
	a, movable := open(t, testdev.Sim(t, sim.Options{}), MiB), device.AllocOptions{Movable: true}
	var holes []device.Allocation
	for i := range 160 {
		if al := must(a.Alloc(sized(64<<10), movable)); i%16 > 1 {
			holes = append(holes, al)
		}
	}
	for _, al := range holes {
		ok(t, a.Free(al))
	}
	for moves := must(a.Defragment(1)); len(moves) > 0; moves = must(a.Defragment(1)) {
		ok(t, a.Free(moves[0].To))
	}
	for range holes {
		must(a.Alloc(sized(64<<10), movable))
	}
	if h := a.Snapshot().Heaps[0]; h.Blocks != 10 {
		t.Errorf("%d blocks for what 10 hold", h.Blocks)
	}
}

func TestManyGoroutines(t *testing.T) {
	a := open(t, testdev.Vulkan(t), 64<<10)
	var wg sync.WaitGroup
	for g := range 8 {
		wg.Go(func() {
			var mine []device.Allocation
			for i := range 2000 {
				al := must(a.Alloc(sized(uint64(1+i*37%9000)), access(device.Upload)))
				al.Mapped[0], al.Mapped[al.Size-1] = byte(g), byte(g)
				if mine = append(mine, al); len(mine) > 20 {
					if al, mine = mine[0], mine[1:]; al.Mapped[0] != byte(g) || al.Mapped[al.Size-1] != byte(g) || a.Free(al) != nil {
						t.Error("a range was shared")
					}
				}
			}
		})
	}
	wg.Wait()
}
