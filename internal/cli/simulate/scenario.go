package simulate

import (
	"fmt"
	"slices"

	"github.com/resmgr/resmgr/internal/base/text"
)

type scenario struct {
	name      string
	particles int  // the pool's size, and the most that are alive
	ambient   int  // how many are alive between explosions; 0 if there are none
	blobBytes int  // blobs are made while fewer bytes than this are alive
	recovers  bool // no blob is made after half-time
}

var scenarios = []scenario{
	{name: "steady", particles: 20_000, blobBytes: 1 << 20},
	{name: "burst", particles: 25_000, ambient: 5_000, blobBytes: 1 << 20},
	{name: "fragmentation", particles: 12_000, blobBytes: 4 << 20},
	{name: "recovery", particles: 12_000, blobBytes: 4 << 20, recovers: true},
}

// Scenarios returns the names that Options.Scenario takes.
func Scenarios() []string {
	var names []string
	for _, s := range scenarios {
		names = append(names, s.name)
	}
	return names
}

// Options describe a run. Equal Options give equal results.
type Options struct {
	Scenario    string
	Frames      int
	Seed        uint64
	ReportEvery int // frames between the Result's Samples; 0 keeps none
	Arena       int // the free list's bytes
}

// DefaultArena leaves room for every scenario's blobs and the gaps between them.
const DefaultArena = 8 << 20

func (o Options) check() (scenario, error) {
	i := slices.Index(Scenarios(), o.Scenario)
	switch {
	case i < 0:
		return scenario{}, fmt.Errorf("unknown scenario %q; %s", o.Scenario, text.Suggest(o.Scenario, Scenarios()))
	case o.Frames < 1:
		return scenario{}, fmt.Errorf("cannot run %d frames; ask for 1 or more", o.Frames)
	case o.ReportEvery < 0:
		return scenario{}, fmt.Errorf("cannot report every %d frames; ask for 1 or more, or 0 for the summary alone", o.ReportEvery)
	}
	return scenarios[i], nil
}
