package daemon_test

import (
	"errors"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/daemon/wire"
	"github.com/resmgr/resmgr/internal/dev/testdev"
)

func TestAnAllocatorAloneKeepsToItsLease(t *testing.T) {
	socket := newSocket(t)
	serve(t, configFor(socket, poolSize))
	t.Setenv("RESMGR_SOCKET", socket)
	a, err := device.NewAllocator(testdev.Sim(t, sim.Options{NoContent: true}), device.AllocatorOptions{MaxBlockSize: 256 * mib})
	must(t, err)
	needs := device.Requirements{Size: mib, TypeBits: ^uint32(0)}
	var all []device.Allocation
	grow := func(to int) error {
		for len(all) < to {
			al, err := a.Alloc(needs, device.AllocOptions{})
			if err != nil {
				return err
			}
			all = append(all, al)
		}
		return nil
	}
	must(t, grow(40))
	a.EndFrame()
	until(t, socket, "its allocations", func(s *wire.Status) bool { return len(s.Clients) == 1 && s.Clients[0].Resources == 40 })
	if err := grow(49); !errors.Is(err, resmgr.ErrOverBudget) {
		t.Errorf("beyond the pool: %v", err)
	}
	if vram, _ := a.Budgets(); vram.Limit > poolSize || vram.Used > vram.Limit {
		t.Errorf("%+v", vram)
	}
	for _, al := range all {
		must(t, a.Free(al))
	}
	must(t, a.Close())
	until(t, socket, "it to leave", func(s *wire.Status) bool { return len(s.Clients) == 0 })
}
