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
	all, err := a.AllocMany(40, needs, device.AllocOptions{})
	must(t, err)
	a.EndFrame()
	until(t, socket, "its allocations", func(s *wire.Status) bool { return len(s.Clients) == 1 && s.Clients[0].Resources == 40 })
	if _, err := a.AllocMany(9, needs, device.AllocOptions{}); !errors.Is(err, resmgr.ErrOverBudget) {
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
