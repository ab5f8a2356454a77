package registry

import (
	"cmp"
	"slices"

	"github.com/resmgr/resmgr/report"
)

// Leaks groups every live handle by its kind and the line that made it, largest
// first. A resource's bytes count once, with the oldest call that still holds it.
func (r *Registry) Leaks() []report.Leak {
	var holders []*Holder
	for _, h := range r.holders.All() {
		holders = append(holders, h)
	}
	slices.SortStableFunc(holders, func(a, b *Holder) int {
		return cmp.Or(cmp.Compare(r.resources[b.Resource].Bytes, r.resources[a.Resource].Bytes),
			cmp.Compare(a.creation, b.creation), cmp.Compare(a.Name, b.Name))
	})

	type line struct {
		kind report.Kind
		top  report.Frame
	}
	type naming struct {
		leak int
		name string
	}
	var leaks []report.Leak
	sites := map[line]int{}
	named, counted := map[naming]bool{}, map[ID]bool{}
	for _, h := range holders {
		res, frames := &r.resources[h.Resource], r.stacks.Frames(h.stack)
		at := line{res.Kind(), firstFrame(frames)}
		i, ok := sites[at]
		if !ok {
			i, sites[at] = len(leaks), len(leaks)
			leaks = append(leaks, report.Leak{Kind: at.kind, Stack: frames, Retained: h.retained})
		}
		leak := &leaks[i]
		leak.Count++
		if !counted[h.Resource] {
			counted[h.Resource] = true
			leak.Bytes += res.Bytes
		}
		if n := (naming{i, h.Name}); !named[n] {
			named[n] = true
			leak.Names = append(leak.Names, h.Name)
		}
	}
	slices.SortStableFunc(leaks, func(a, b report.Leak) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return leaks
}
