package registry

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// In frames.
const (
	// UsePeriod is how often a resource's Use must be recorded.
	UsePeriod    = 128
	growthPeriod = 30
	neverUsed    = 120
	longIdle     = 1800
)

// A site grows once it has reached a new high in so many periods.
const growthRises = 8

// GrowthFrames is the fewest frames in which growth can be found.
const GrowthFrames = growthRises * growthPeriod

// site is the handles that one stack made.
type site struct {
	live, high  int32
	rises       int32
	since, rose uint32 // the frames of its first and last rise
	lastName    string // of the last handle released while it was rising
	// The handles that were released since the last check, while it was rising, and their resources' size.
	shed, shedBytes uint64

	// Those of its resources that went without ever being used.
	wasted      int
	wastedBytes uint64
	wastedName  string
}

func descending(a, b uint64) int { return cmp.Compare(b, a) }

func (r *Registry) site(at stack.ID) *site {
	for int(at) >= len(r.sites) {
		r.sites = append(r.sites, site{})
	}
	return &r.sites[at]
}

// watchSites counts new highs. A site that gives a fifth back starts afresh.
func (r *Registry) watchSites() {
	if r.Outside != nil {
		r.Outside.MergeSites()
		defer r.Outside.MergeSites() // which tells it the sites that are rising now
	}
	for i := range r.sites {
		s := &r.sites[i]
		switch s.shed, s.shedBytes = 0, 0; {
		case s.live > s.high:
			if s.rises++; s.rises == 1 {
				s.since = r.frame
			}
			s.high, s.rose = s.live, r.frame
		case s.live < s.high-s.high/5:
			s.high, s.rises = s.live, 0
		}
	}
}

// growing is false again once a site has been level for three times the usual gap between its rises.
func (s *site) growing(now uint32) bool { return s.rising(now) && s.live >= s.high-s.high/5 }

// rising is growing as of the last check, whatever has been released since.
func (s *site) rising(now uint32) bool {
	return s.rises >= growthRises && now-s.rose <= 3*(s.rose-s.since)/uint32(s.rises-1)
}

// Used records that the program asked for a resource's native object, or read it.
func (r *Registry) Used(id ID) {
	res := r.Resource(id)
	res.uses, res.usedAt = CountUse(res.uses, r.frame-res.usedAt), r.frame
	if r.Recording() {
		r.log.Simple(trace.Use, r.slot(id))
	}
}

// fallback reports whether a resource is a texture of one colour. Programs keep those in case they are needed.
func (res *Resource) fallback() bool { return res.Spec.Width == 1 && res.Spec.Height == 1 }

// CountUse returns a resource's count of uses after one more, so many frames after its last.
func CountUse(uses uint8, since uint32) uint8 {
	if uses == 0 || uses == 1 && since >= UsePeriod/2 {
		return uses + 1
	}
	return uses
}

// NeverUsed reports whether a resource of an age, in frames, is a finding for want of uses.
func NeverUsed(uses uint8, age uint32) bool { return uses == 0 && age >= neverUsed }

// neverUsed passes over a virtual texture: one that is not seen holds next to nothing.
func (r *Registry) neverUsed(res *Resource) bool {
	return NeverUsed(res.uses, r.frame-res.usedAt) && res.Traits&(trace.Tracked|trace.Raw) == 0 && !res.fallback() && !res.tiled
}

// idle passes over a resource that was asked for once: the program may have kept its native object.
// A virtual texture that is not seen holds next to nothing.
func (r *Registry) idle(res *Resource) bool {
	return r.frame-res.usedAt >= longIdle && (res.uses > 1 || res.uses == 1 && res.Traits&trace.Movable != 0) &&
		res.Traits&trace.Evictable == 0 && !res.fallback() && !res.tiled
}

// Outlived says that a scope is releasing a handle, which others retained from it may outlive.
func (r *Registry) Outlived(released *Holder, scope string) {
	if released.retained {
		return
	}
	for h := range released.Relatives {
		if h.retained {
			r.outlive(h, scope)
		}
	}
}

func (r *Registry) outlive(h *Holder, scope string) {
	if r.outlived == nil {
		r.outlived = map[*Holder]string{}
	}
	if r.outlived[h], h.outlived = scope, true; r.Recording() {
		r.log.Text(trace.Outlive, h.slot(), scope)
	}
}

// siteFindings lists, by the line that made their handles, the resources that
// pile up, are not used, or outlived a scope. A watched program's growth is listed by the caller that grows.
func (r *Registry) siteFindings(past, watched bool) []report.Finding {
	type key struct {
		kind   report.FindingKind
		line   report.Frame
		caller string
		detail string
	}
	var found []report.Finding
	index := map[key]int{}
	blamed := map[stack.ID]culprit{}
	add := func(kind report.FindingKind, at stack.ID, detail, name string, count int, bytes uint64) {
		frames := r.stacks.Frames(at)
		var c culprit
		if kind == report.Growing && watched {
			if _, known := blamed[at]; !known {
				blamed[at] = r.blame(frames)
			}
			c = blamed[at]
		}
		k := key{kind, firstFrame(frames), c.key, detail}
		i, ok := index[k]
		if !ok {
			i, index[k] = len(found), len(found)
			found = append(found, report.Finding{Kind: kind, Stack: frames[len(c.through):], Through: c.through, Detail: detail})
		}
		f := &found[i]
		if f.Count, f.Bytes = f.Count+count, f.Bytes+bytes; len(f.Names) < maxNames && !slices.Contains(f.Names, name) {
			f.Names = append(f.Names, name)
		}
	}
	const grows = "this line has kept making more than are released"
	unused := fmt.Sprintf("not used once in %d frames or more", neverUsed)
	for id, res := range r.Live {
		for h := res.holders; h != nil && !res.internal(); h = h.next {
			var bytes uint64
			if h.next == nil { // the oldest handle stands for the resource
				bytes = r.held(id)
			}
			switch {
			case r.sites[h.stack].growing(r.frame):
				add(report.Growing, h.stack, grows, h.Name, 1, bytes)
			case h.outlived:
				add(report.Outlived, h.stack, fmt.Sprintf("still held by this line after scope %q ended", r.outlived[h]), h.Name, 1, bytes)
			case h.next == nil && r.neverUsed(res):
				add(report.NeverUsed, h.stack, unused, h.Name, 1, bytes)
			case h.next == nil && r.idle(res):
				add(report.Idle, h.stack, fmt.Sprintf("not used in the last %d frames; release it, or make it Evictable", longIdle), h.Name, 1, bytes)
			}
		}
	}
	for at, s := range r.sites {
		// A tidy shutdown releases what piled up, and must not hide that it did.
		if past && s.rising(r.frame) && !s.growing(r.frame) {
			add(report.Growing, stack.ID(at), grows, s.lastName, int(s.high), s.shedBytes/max(s.shed, 1)*uint64(s.high))
		}
		if past && s.wasted > 0 {
			add(report.NeverUsed, stack.ID(at), unused, s.wastedName, s.wasted, s.wastedBytes)
		}
	}
	return found
}

const maxNames = 32

func firstFrame(frames []report.Frame) report.Frame {
	if len(frames) == 0 {
		return report.Frame{}
	}
	return frames[0]
}
