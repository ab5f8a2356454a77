// Package account keeps the books of a watched program: what its processes hold, against the target's
// budgets. It knows no API. Its owner's lock guards it.
package account

import (
	"cmp"
	"maps"
	"runtime/debug"
	"slices"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/interpose/thumbnail"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

const (
	// Describing the fullest moment takes time by the object. So with more than exactPeak objects, a moment replaces
	// the one in hand only if it is fuller by a part in peakSteps.
	exactPeak = 256
	peakSteps = 32

	manyObjects = 10_000
)

// Books is those of one run.
type Books struct {
	registry  registry.Registry
	ledger    *ledger.Ledger
	run       report.Run
	calls     map[string]uint64
	stacks    map[string]*site // by how they read
	sitesByID map[stack.ID]*site

	refusals  []report.Finding
	refusedAt map[*site]int // an index into those

	device  report.Device
	size    uint64 // of the device's largest local heap, or 0 if that is not known
	heaps   []*Heap
	blocks  map[uint32]*Object
	stirred []*block // those that the trace has yet to be told of
	blockID uint32
	objects int
	bound   uint64 // bytes of objects that lie in blocks

	lease LeaseRoom // nil unless limits are enforced

	sizeless bool // the profile leaves the limit to the device
	proven   leakSet
	left     leakSet // by processes that have gone
	exited   bool    // of its own accord. Until then a trace may be cut off
	history
	tallies
	thumbnails thumbnail.Gallery

	peak        *report.Snapshot
	peakObjects registry.Moment
	peakVRAM    uint64
	peakWeight  uint64
	stateFrames uint64
}

// Heap is one of a device's.
type Heap struct {
	gpu         string
	index       int
	size        uint64
	DeviceLocal bool
}

// New opens the books of a command. Categories do not apply, since its objects have none of a profile's.
func New(command []string, profile budget.Profile) *Books {
	profile.Categories = nil
	b := &Books{
		registry: registry.Registry{WholeLives: true},
		ledger:   ledger.New(profile, 0), sizeless: profile.VRAM.Limit|profile.Unified == 0,
		run: report.Run{Command: command}, calls: map[string]uint64{}, blocks: map[uint32]*Object{},
		stacks: map[string]*site{}, sitesByID: map[stack.ID]*site{}, refusedAt: map[*site]int{},
	}
	b.registry.Clock = func() trace.Clock {
		return trace.Clock{Origin: uint64(b.start.Microseconds()), Micros: uint64((b.now - b.start).Microseconds())}
	}
	return b
}

// Limits returns the limit of vram and of ram, or 0 for none, and what the profile reserves of each.
func (b *Books) Limits() (vram, vramReserved, ram, ramReserved uint64) {
	l := b.ledger
	return l.VRAM.Limit(), l.VRAM.SetAside(), cmp.Or(l.RAM.Limit(), l.Profile.Unified), l.RAM.SetAside()
}

// LeaseRoom returns how much more vram a process may take, once it has tried to get so many bytes. It may unlock.
type LeaseRoom func(p *Process, bytes uint64) uint64

// Enforce has Admit keep to a lease too, and gives heaps the sizes that the program is shown.
func (b *Books) Enforce(lease LeaseRoom) { b.lease = lease }

// room returns how many bytes of an account a process may take, and what bounds that. It may unlock.
func (p *Process) room(a *ledger.Account, bytes uint64) (room uint64, bound string) {
	if p.lease != nil && a == &p.ledger.VRAM && bytes <= a.Room() {
		if room := p.lease(p, bytes); room < bytes {
			return room, "the lease"
		}
	}
	return a.Room(), a.Name
}

// Admitted returns the vram that Admit has allowed the process, and that is not charged yet.
func (p *Process) Admitted() (bytes uint64) {
	for _, kept := range p.promises {
		if kept.account == &p.ledger.VRAM {
			bytes += kept.bytes
		}
	}
	return bytes
}

// Used returns what the program holds of vram and of ram.
func (b *Books) Used() (vram, ram uint64) {
	l := b.ledger
	return l.VRAM.Used() - l.VRAM.SetAside(), l.RAM.Used() - l.RAM.SetAside()
}

// Device returns the GPU that reports name, and its size or 0. The name is empty until the program has opened one.
func (b *Books) Device() (report.Device, uint64) { return b.device, b.size }

// Opened says that the program uses a GPU, whose size may be unknown. Reports name the first, or the first whose size is known.
func (b *Books) Opened(device report.Device, size uint64) {
	if b.device.Name != "" && (b.size != 0 || size == 0) {
		return
	}
	if b.device, b.size = device, size; b.sizeless && size != 0 {
		b.ledger.SetVRAMLimit(size)
		b.ledger.MarkPeak()
	}
}

// Heap returns the same heap for all devices of one GPU.
func (b *Books) Heap(gpu string, index int, size uint64, deviceLocal bool) *Heap {
	if profile := &b.ledger.Profile; b.lease != nil && deviceLocal {
		size = min(size, cmp.Or(profile.VRAM.Limit, profile.Unified, size))
	} else if b.lease != nil {
		size = min(size, cmp.Or(profile.RAM.Limit, profile.Unified, size))
	}
	want := Heap{gpu, index, size, deviceLocal}
	if i := slices.IndexFunc(b.heaps, func(h *Heap) bool { return *h == want }); i >= 0 {
		return b.heaps[i]
	}
	if b.heaps = append(b.heaps, &want); b.registry.Recording() {
		b.registry.RecordState(b.head()) // blocks name their heaps by index
	}
	return &want
}

// Count notes a call of one of an API's functions.
func (b *Books) Count(function string) { b.calls[function]++ }

// Record starts a trace to a sink, from all that is alive now.
func (b *Books) Record(sink *trace.Sink) {
	b.registry.Record(sink, b.head())
	for _, id := range slices.Sorted(maps.Keys(b.blocks)) {
		b.stir(b.blocks[id].block)
	}
	b.ledger.OnChange = b.recordMemory
	b.recordMemory()
}

// Flush sends the events so far to the sinks, with the state if frames have not brought one since the last Flush.
func (b *Books) Flush() {
	if b.registry.Recording() && b.changed && b.frames == b.stateFrames {
		b.recordMemory()
		b.registry.RecordState(b.head())
		b.changed = false
	}
	b.stateFrames = b.frames
	b.registry.FlushTrace()
}

// head is the part of a snapshot that the registry does not know.
func (b *Books) head() *report.Snapshot {
	run := b.run
	s := &report.Snapshot{Schema: report.Schema, Device: b.device, Frame: b.frames, Transfers: b.transfers, Run: &run, Findings: slices.Clone(b.refusals)}
	b.ledger.Describe(s)
	s.Fits = s.Fits && run.Refused == 0
	for _, name := range slices.Sorted(maps.Keys(b.calls)) {
		run.Calls = append(run.Calls, report.CallCount{Name: name, Count: b.calls[name]})
	}
	if run.Ended != "" && !b.exited {
		s.Leaks = sorted(slices.Concat(b.proven.list(true), b.left.list(false)))
	} else {
		s.Leaks, run.AliveAtExit = sorted(b.proven.list(!b.exited)), sorted(b.left.list(false))
	}
	b.describeBlocks(s)
	b.describeTallies(s)
	return s
}

// notePeak comes before all that lowers use. What happens seldom can ask for it to be exact.
func (b *Books) notePeak(exact bool) {
	vram, ram := b.Used()
	weight, margin := vram+ram+b.bound, b.peakWeight/peakSteps
	if exact || b.objects <= exactPeak {
		margin = 0
	}
	fuller := vram >= b.peakVRAM && weight > b.peakWeight+margin || vram > b.peakVRAM+margin
	if b.peak != nil && !fuller || b.objects == 0 {
		return
	}
	b.peak, b.peakVRAM, b.peakWeight = b.head(), vram, weight
	b.recordMemory()
	b.registry.RecordFullest(b.peak)
	b.registry.Keep(&b.peakObjects, b.peak)
}

// Ending is how a program ended.
type Ending struct {
	How            string // for people
	Status, Signal int
	CutOff         bool // it was not seen to exit of its own accord
}

// Close ends the traces and returns the report. Every Process must have ended.
func (b *Books) Close(e Ending) *report.Snapshot {
	b.run.Ended, b.run.Status, b.run.Signal, b.exited = e.How, e.Status, e.Signal, !e.CutOff
	b.sample()
	end := b.head()
	b.registry.RecordState(end)
	b.registry.EndTrace(b.exited)
	b.registry.Describe(end, true)
	if end.CutOff = e.CutOff; b.peak == nil {
		return end
	}
	// The rows of many objects are to take the room that the registry has had.
	if b.registry = (registry.Registry{}); b.peakObjects.Len() > manyObjects {
		debug.FreeOSMemory()
	}
	b.peak.Resources, b.peak.Stacks = b.peakObjects.Resources()
	s := reportfile.WithWholeRun(b.peak, end)
	s.Frame = end.Frame
	return s
}
