package registry

import (
	"cmp"
	"maps"
	"slices"

	"github.com/resmgr/resmgr/internal/record/dedup"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// maxWasted bounds the memory of duplicates that are gone.
const maxWasted = 1024

// SetContent records what a resource was made from, and reports whether another
// holds the same. Unless shareAs is nil, the resource becomes Shareable.
func (r *Registry) SetContent(id ID, c dedup.Content, shareAs *dedup.Key) (duplicate bool) {
	if r.Resource(id).content = c; r.Recording() {
		r.log.Content(r.slot(id), c.Bits())
	}
	if duplicate = r.contents.Add(id, c, shareAs); !duplicate {
		r.departed.returned(c, r.Resource(id).holders)
	}
	return duplicate
}

// Content returns what SetContent was given, or the zero Content once that is forgotten.
func (res *Resource) Content() dedup.Content { return res.content }

// ForgetContent says that a resource no longer holds what it was made from.
func (r *Registry) ForgetContent(id ID) {
	if r.Recording() && r.Resource(id).content.Known() {
		r.log.Simple(trace.Forget, r.slot(id))
	}
	r.forgetContent(id)
}

func (r *Registry) forgetContent(id ID) {
	if res := r.Resource(id); res.content.Known() {
		r.contents.Remove(id, res.content)
		res.content = dedup.Content{}
	}
}

// Shareable returns the resource that can stand in for one of this key.
func (r *Registry) Shareable(key *dedup.Key) (ID, bool) { return r.contents.Shareable(key) }

func (r *Registry) duplicate(c dedup.Content) report.Duplicate {
	d := report.Duplicate{Kind: report.SameContent}
	var paths []report.Path
	for _, id := range r.contents.Copies(c) {
		res := r.Resource(id)
		d.Copies++
		d.Objects = r.WithObject(d.Objects, id)
		d.Stack = r.stacks.Frames(res.holders.stack)
		d.Bytes = max(d.Bytes, res.Bytes)
		if res.Traits&trace.Watched != 0 {
			paths = append(paths, report.Path{Count: 1, Bytes: res.Bytes, Stack: d.Stack})
		}
		for _, l := range res.labels() {
			d.Names = append(d.Names, l.Name)
		}
	}
	if paths = mergePaths(paths); len(paths) > 1 {
		d.Paths = paths
	}
	d.Shared = d.Copies == 1
	return d
}

// noteWaste remembers the copies of a resource's content as it goes, if there have never been more.
func (r *Registry) noteWaste(id ID) {
	if r.contents.Alone(id) {
		return
	}
	c := r.Resource(id).content
	if d, noted := r.wasted[c]; noted && d.Copies >= r.contents.Count(c) || !noted && len(r.wasted) == maxWasted {
		return
	}
	if r.wasted == nil {
		r.wasted = map[dedup.Content]report.Duplicate{}
	}
	r.wasted[c] = r.duplicate(c)
}

// Duplicates lists the content that live resources were given more than once,
// largest first. With past, it adds content that was held twice earlier.
func (r *Registry) Duplicates(past bool) []report.Duplicate {
	found := map[dedup.Content]report.Duplicate{}
	for id := range ID(r.resources.len) {
		res := r.Resource(id)
		if res.holders == nil || !res.content.Known() || res.creations == 1 && r.contents.Alone(id) {
			continue
		}
		if _, seen := found[res.content]; !seen {
			found[res.content] = r.duplicate(res.content)
		}
	}
	for c, d := range r.wasted {
		if past && d.Copies > found[c].Copies {
			found[c] = d
		}
	}
	maps.DeleteFunc(found, func(_ dedup.Content, d report.Duplicate) bool { return len(d.Names) < 2 })
	all := slices.AppendSeq(r.transferWaste(), maps.Values(found))
	if past {
		all = append(all, r.pastRewrites...)
	}
	slices.SortFunc(all, func(a, b report.Duplicate) int {
		return cmp.Or(cmp.Compare(b.Bytes*uint64(b.Copies), a.Bytes*uint64(a.Copies)), slices.Compare(a.Names, b.Names), cmp.Compare(a.Kind, b.Kind))
	})
	return all
}
