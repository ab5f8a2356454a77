package registry

import (
	"cmp"
	"slices"

	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// Leaks groups every live handle by its kind and the line that made it, largest
// first. A resource's bytes count once, with the oldest call that still holds it.
func (r *Registry) Leaks() []report.Leak {
	var holders []*Holder
	for _, h := range r.holders.All() {
		if !r.Resource(h.Resource).internal() {
			holders = append(holders, h)
		}
	}
	slices.SortStableFunc(holders, func(a, b *Holder) int {
		return cmp.Or(cmp.Compare(r.held(b.Resource), r.held(a.Resource)),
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
	type way struct {
		leak  int
		stack stack.ID
	}
	pathOf := map[way]int{}
	var leaks []report.Leak
	var paths [][]report.Path // of each leak
	sites := map[line]int{}
	named, counted := map[naming]bool{}, map[ID]bool{}
	for _, h := range holders {
		res, frames := r.Resource(h.Resource), r.stacks.Frames(h.stack)
		at := line{res.Kind(), firstFrame(frames)}
		i, ok := sites[at]
		if !ok {
			i, sites[at] = len(leaks), len(leaks)
			leaks = append(leaks, report.Leak{Kind: at.kind, Stack: frames, Retained: h.retained})
			paths = append(paths, nil)
		}
		leak, path := &leaks[i], report.Path{Count: 1, Stack: frames}
		if !counted[h.Resource] {
			counted[h.Resource] = true
			if path.Bytes = r.held(h.Resource); res.Traits&trace.Watched != 0 && res.Block != 0 {
				leak.Within += res.Bytes
			}
		}
		leak.Count, leak.Bytes = leak.Count+1, leak.Bytes+path.Bytes
		if at, ok := pathOf[way{i, h.stack}]; ok {
			paths[i][at].Count, paths[i][at].Bytes = paths[i][at].Count+1, paths[i][at].Bytes+path.Bytes
		} else {
			pathOf[way{i, h.stack}], paths[i] = len(paths[i]), append(paths[i], path)
		}
		if n := (naming{i, h.Name}); !named[n] {
			named[n] = true
			leak.Names = append(leak.Names, h.Name)
		}
	}
	for i := range leaks {
		SetPaths(&leaks[i], paths[i])
	}
	slices.SortStableFunc(leaks, func(a, b report.Leak) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return leaks
}

// held is Bytes, but for a watched program's memory, whose Bytes are only those that nothing is bound to.
// A virtual texture holds its slots of the atlas too.
func (r *Registry) held(id ID) uint64 {
	res := r.Resource(id)
	if res.tiled {
		return res.Bytes + r.inAtlas(id)
	}
	if res.Raw() && res.Traits&trace.Watched != 0 {
		return res.Spec.Size
	}
	return res.Bytes
}
