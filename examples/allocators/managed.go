package main

import (
	"fmt"
	"os"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/host"
)

func managed() {
	dev := must(sim.Open(sim.Options{}))
	profile := budget.Profile{Name: "handheld", RAM: budget.Budget{Limit: 64 << 20}}
	m := must(resmgr.New(dev, resmgr.Options{Profile: profile}))

	physics := must(host.NewHeap(32<<20, host.Options{Name: "physics", Owner: m.HostOwner()}))
	scratch := must(host.NewFrame(4<<20, host.Options{Name: "frame scratch", Owner: m.HostOwner()}))
	_, err := host.NewHeap(48<<20, host.Options{Name: "navigation", Owner: m.HostOwner()})
	mistake("Going over the ram budget", err)

	check(m.BeginFrame())
	must(scratch.Alloc(1<<20, 16))
	lines := must(m.NewBuffer(resmgr.BufferDesc{Name: "debug lines", Size: 4096, Usage: resmgr.Vertex}, nil))
	check(m.FrameScope().Hold(m.Owned(lines)))
	check(m.EndFrame())
	fmt.Printf("EndFrame left %d bytes of frame scratch, and released the frame scope's buffer.\n", scratch.Stats().Used)
	mistake("Releasing that buffer again", m.Release(lines))

	bodies := must(physics.Malloc(10 << 20))
	physics.Stats() // brings the Manager's figures up to date
	fmt.Print("\nThe Manager's report:\n\n")
	check(m.Snapshot().WriteText(os.Stdout))

	check(physics.Free(bodies))
	check(physics.Close())
	check(scratch.Close())
	check(m.Close()) // an allocator left open would be reported as a leak
	check(dev.Close())
}
