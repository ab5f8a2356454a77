package device_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
)

func patternOf(al device.Allocation) []byte {
	return bytes.Repeat([]byte{byte(al.UserData)}, int(al.Size))
}

// scatter leaves a third of many mapped allocations, each filled with its user data.
func scatter(t *testing.T, a *device.Allocator, opts device.AllocOptions) map[device.ID]device.Allocation {
	rng, live := rand.New(rand.NewPCG(3, 4)), map[device.ID]device.Allocation{}
	var dead []device.Allocation
	for i := range uintptr(900) {
		needs := sized(1 + rng.Uint64N(6000))
		needs.Align, needs.Linear, opts.UserData = 64<<(i%4), i%5 != 0, i
		al := must(a.Alloc(needs, opts))
		if copy(al.Mapped, patternOf(al)); rng.IntN(3) == 0 {
			live[al.ID] = al
		} else {
			dead = append(dead, al)
		}
	}
	for _, al := range dead {
		ok(t, a.Free(al))
	}
	return live
}

func TestCompaction(t *testing.T) {
	onBoth(t, func(t *testing.T, dev *device.Device) {
		for i, opts := range []device.CompactOptions{{}, {Fast: true}, {MaxMoves: 7}, {MaxBytes: 20000}, {}, {Fast: true}, {}, {}} {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				a, in := openWith(t, dev, device.AllocatorOptions{BlockSize: MiB / 4, Poison: i == 7, Margin: uint64(i / 7 * 16)}), access(device.Upload)
				if in.Movable = i == 6; i == 4 || i == 5 {
					opts.Pool = must(a.NewPool(device.PoolOptions{Placement: in.Placement, BlockSize: MiB / 4, KeepEmpty: 9, MinAlign: 128}))
					in.Pool = opts.Pool
				}
				compact(t, a, opts, scatter(t, a, in))
			})
		}
	})
}

func compact(t *testing.T, a *device.Allocator, opts device.CompactOptions, live map[device.ID]device.Allocation) {
	k, before, offers := must(a.NewCompaction(opts)), total(a), map[device.ID]int{}
	for moves := must(k.Pass()); len(moves) > 0; moves = must(k.Pass()) {
		var size uint64
		for _, m := range moves {
			size += m.To.Size
			offers[m.From.ID]++
			declined := m.From.UserData%100 == 1
			if (declined || opts.Fast) && offers[m.From.ID] > 1 || m.To.Offset%(64<<(m.From.UserData%4)) != 0 || opts.Pool != nil && m.To.Offset%128 != 0 {
				t.Fatalf("offer %d of allocation %d is at %d", offers[m.From.ID], m.From.UserData, m.To.Offset)
			}
			switch {
			case declined:
				ok(t, a.Free(m.To))
			case m.From.UserData%100 == 2:
				ok(t, errors.Join(a.Free(m.To), a.Free(m.From)))
				delete(live, m.From.ID)
			default:
				copy(m.To.Mapped, m.From.Mapped)
				live[m.From.ID] = must(a.Finish(m))
				wantError(t, a.Free(m.To), resmgr.ErrStaleHandle, "released")
			}
		}
		if opts.MaxMoves != 0 && len(moves) > opts.MaxMoves || opts.MaxBytes != 0 && size > opts.MaxBytes {
			t.Fatalf("a pass has %d moves of %d bytes", len(moves), size)
		}
	}
	if after := total(a); after.Blocks > before.Blocks*3/4 || after.Allocations != len(live) {
		t.Errorf("from %+v to %+v", before, after)
	}
	offsets := map[uint64]bool{}
	for _, r := range a.Snapshot().Resources {
		offsets[r.Offset] = true
	}
	for id, al := range live {
		if al.ID != id || !bytes.Equal(al.Mapped, patternOf(al)) || !offsets[al.Offset] {
			t.Fatalf("allocation %d has lost its ID, its content or its place in reports", al.UserData)
		}
		ok(t, a.Free(al))
	}
}

func TestBadMoves(t *testing.T) {
	a := onLayout(t, "")
	_, err := a.NewCompaction(device.CompactOptions{Pool: must(a.NewPool(device.PoolOptions{Strategy: device.Linear}))})
	wantError(t, err, errors.ErrUnsupported, "Linear")
	two := many(a, 2, sized(8), device.AllocOptions{})
	_, err = a.Finish(device.Move{From: two[0], To: two[1]})
	wantError(t, err, resmgr.ErrInvalid, "not offered")
	ok(t, a.Free(two[0]))
	k := must(a.NewCompaction(device.CompactOptions{}))
	move := must(k.Pass())[0]
	if again := must(k.Pass()); again != nil {
		t.Errorf("an open move is offered again: %v", again)
	}
	must(a.Finish(move))
	_, err = a.Finish(move)
	wantError(t, err, resmgr.ErrStaleHandle, "released")
}

func TestCompactionBesideOtherGoroutines(t *testing.T) {
	a := openWith(t, testdev.Sim(t, sim.Options{}), device.AllocatorOptions{MaxBlockSize: MiB})
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() {
			var live [50]device.Allocation
			for i := range 3000 {
				at := i * 7 % len(live)
				_ = a.Free(live[at]) // the first of each is no allocation
				live[at] = must(a.Alloc(sized(uint64(1+i%9*1000)), device.AllocOptions{}))
				_ = a.Rename(live[at], "renamed")
			}
		})
	}
	for range 30 {
		for _, m := range must(must(a.NewCompaction(device.CompactOptions{})).Pass()) {
			if _, err := a.Finish(m); err != nil { // its owner has freed it
				ok(t, a.Free(m.To))
			}
		}
		a.Totals()
	}
	if group.Wait(); total(a).Allocations != 150 {
		t.Errorf("%+v", total(a))
	}
}
