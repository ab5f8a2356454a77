package resmgr

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/policy"
	"github.com/resmgr/resmgr/internal/engine/spill"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/dedup"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/report"
)

// A texture's tail is its levels of at most this many texels a side.
const tailSide = 32

// stream is the residency of an Evictable resource.
//
// Its native object holds the levels from top on. At top == floor it is evicted.
// A sampled texture then shows its tail, an object whose place it keeps for
// life, so that evicting never needs memory. A buffer, or a texture for storage or
// rendering, has no tail and a floor of 1: it is there whole or not at all.
type stream struct {
	id        registry.ID
	spec      driver.Spec // of all of it
	cost      uint64      // what all of it takes of a budget
	priority  int
	tailed    bool
	gpuWrites bool // in any frame that uses it

	top, floor int
	want       int     // the finest level that the program needs
	tail       backing // while the resource's own backing is a larger one
	tailMade   bool    // the tail's object has had its OpInit
	tailFresh  bool    // the tail's object has the present content

	// The content is in the source, in a copy, or undefined; else only on the device.
	source  Source
	copy    *spill.Copy
	blank   bool
	levels  []dedup.Content // to check what is read again
	version uint32          // rises with every write
	held    transfer.List   // writes that wait for all levels to be resident

	upgrade *upgrade
	pins    int
	lost    error // why the content could not be read again
	stuck   bool  // it could not be saved, so it stays

	used, heldIn     uint64 // the tick and the hold of its last Use
	prefetched       uint64 // the tick of its last Prefetch
	shrunkAt, restAt uint64 // the tick of its last eviction, and that until which it may not grow
	futile           bool   // it took levels from one in use, again and again, and was still refused; it takes no more
	strikes          uint8  // evictions in a row that it came straight back from
	denials          uint8  // rounds in a row in which it had to become whole, and could not
	wishUntil        uint64 // the tick until which it is on the list of wishes; 0 if it is not
	offered, wanted  uint64 // its parts of the accounts' Evictable and Wanted
}

// streaming is the Manager's state of residency.
type streaming struct {
	policy   policy.Policy
	store    *spill.Store
	inUse    []*stream // used in this tick
	ahead    []*stream // prefetched in this tick
	wishes   []*stream // short of the level that they want
	stuck    []*stream // could not be saved
	upgrades []*upgrade
	loaders  chan struct{} // bounds the goroutines that read at once

	// A tick is a frame, or without frames the time between two Flushes. A hold is
	// the time for which what Use gave must stay: it also ends with EndFrame.
	tick, hold uint64

	stalled      int    // resources without a place that evictions have failed
	stalledAt    uint64 // the capacity then
	ceilingUntil uint64 // the tick at which the driver is asked for more again
	pressed      bool   // anything has ever been evicted, or made evicted
	harried      bool   // the present claim has taken from a resource with many strikes
	wished       bool   // a wish has been listed since the last round
	restless     bool   // the last round left something to do
	pressure     Pressure
}

// newStream returns the stream of an Evictable resource, or nil if evicting could not shrink it.
func newStream(spec *driver.Spec, t traits) *stream {
	if !spec.Copyable() {
		return nil
	}
	s := &stream{spec: *spec, priority: int(t.priority), floor: 1, blank: true, gpuWrites: t.gpuWrites(spec.Usage)}
	// Passes address the texels of storage and attachments by number, so even an Immutable one cannot shrink.
	if s.tailed = spec.Shape != driver.Buffer && spec.Usage&(driver.RenderTarget|driver.Storage) == 0; s.tailed {
		for s.floor = 0; s.floor < int(spec.Levels)-1 && max(spec.Width, spec.Height, spec.Depth)>>s.floor > tailSide; {
			s.floor++
		}
	}
	if s.floor == 0 {
		return nil
	}
	return s
}

func (s *stream) evicted() bool { return s.top == s.floor }

func (s *stream) lacksTail() bool { return s.tailed && !s.evicted() && !s.tail.place.Placed() }

// stored reports whether the content can be had again without the device.
func (s *stream) stored() bool { return s.source != nil || s.copy != nil || s.blank }

// offset returns where the content of a top level starts.
func (s *stream) offset(top int) uint64 {
	if !s.tailed && top > 0 {
		return s.spec.Size
	}
	return s.spec.LevelOffset(top)
}

// sizeAt estimates what the resource takes, beside its tail, from a top level on.
func (s *stream) sizeAt(top int) uint64 {
	if top >= s.floor {
		return 0
	}
	return s.spec.Size - s.offset(top)
}

// identify hashes each level that can be dropped.
func (s *stream) identify(data []byte) {
	s.levels = make([]dedup.Content, s.floor)
	for level := range s.levels {
		s.levels[level] = dedup.Of(data[s.offset(level):s.offset(level+1)])
	}
}

// residentSpec returns the spec of a resource's native object.
func (m *Manager) residentSpec(id registry.ID) driver.Spec {
	if s := m.resources[id].stream; s != nil && s.tailed {
		return s.spec.From(s.top)
	}
	return m.registry.Resource(id).Spec
}

// requestAt asks what a stream needs from a top level on.
func (m *Manager) requestAt(req *alloc.Request, s *stream, top int, name string) (driver.Spec, error) {
	spec := s.spec.From(top)
	err := m.request(req, &spec, traits{movable: true}, name)
	if req.Class = alloc.Evictable; top == s.floor {
		req.Class = alloc.Tail
	}
	return spec, m.core.Note(err)
}

// live reports whether a stream's resource has outlasted a release of the lock.
func (m *Manager) live(s *stream) bool { return m.resources[s.id].stream == s }

// void says that the content on the device is about to differ from all that is stored.
func (m *Manager) void(s *stream) {
	if s.copy != nil {
		m.streams.store.Release(s.copy)
	}
	s.source, s.copy, s.blank, s.levels, s.tailFresh = nil, nil, false, nil, false
	s.version++
}

// offer brings the policy, the accounts and the registry up to date with a stream.
func (m *Manager) offer(s *stream) {
	res, record := &m.resources[s.id], m.registry.Resource(s.id)
	var offered, wanted uint64
	// One that is Pending is counted, since it can be evicted by the time that matters.
	if !s.evicted() && s.pins == 0 && !s.stuck && res.place.Placed() && res.place.InVRAM() {
		offered = res.place.Size()
	}
	res.place.Offer(offered > 0)
	if s.upgrade == nil && res.state == Ready {
		m.streams.policy.Resident(s.id, offered)
	} else {
		m.streams.policy.Resident(s.id, 0)
	}
	charge := record.Bytes
	if s.upgrade != nil {
		charge = s.upgrade.place.Size() + s.tail.place.Size()
		if s.evicted() {
			charge += res.place.Size()
		}
		if s.upgrade.place.Offer(s.pins == 0); s.pins == 0 {
			offered += s.upgrade.place.Size()
		}
	} else if s.pins > 0 && s.top > 0 {
		wanted = s.cost
	}
	m.core.Charge(s.id, charge)
	m.count(s, offered, wanted)
}

func (m *Manager) count(s *stream, offered, wanted uint64) {
	for _, a := range m.accountsOf(s.id) {
		if a != nil {
			a.Evictable += offered - s.offered
			a.Wanted += wanted - s.wanted
		}
	}
	s.offered, s.wanted = offered, wanted
}

// endStream frees all that a stream holds beside its resource's own backing.
func (m *Manager) endStream(s *stream) {
	m.cancelUpgrade(s)
	m.transfers.Cancel(&s.held)
	m.void(s)
	m.count(s, 0, 0)
	m.streams.policy.Remove(s.id)
	if s.tail.object.Handle != 0 {
		m.doom(s.tail)
	} else {
		m.destroy(&s.tail)
	}
}

// describeStreams tells the registry where the content of each stream is.
func (m *Manager) describeStreams() {
	for id := range m.resources {
		if s := m.resources[id].stream; s != nil {
			m.describeStream(s)
		}
	}
}

func (m *Manager) describeStream(s *stream) {
	a, inRAM := m.registry.Activity(s.id), s.copy != nil && s.copy.InRAM()
	a.Dropped, a.Elsewhere = s.top, ""
	a.IdleCopy = inRAM && s.top == 0 && (s.pins > 0 || !m.streams.pressed)
	if s.evicted() && inRAM {
		a.Elsewhere = report.RAM
	} else if s.evicted() {
		a.Elsewhere = report.Disk
	}
}
