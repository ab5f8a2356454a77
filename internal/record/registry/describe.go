package registry

import (
	"cmp"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// Describe adds to a snapshot all that the registry knows. At exit that includes
// the leaks, and the duplicates and findings of resources that have gone.
func (r *Registry) Describe(s *report.Snapshot, atExit bool) {
	s.Duplicates, s.Timeline = r.Duplicates(atExit), slices.Clone(r.timeline.samples)
	r.addFindings(s, atExit)
	if atExit {
		s.Leaks = append(r.Leaks(), s.Leaks...)
		slices.SortStableFunc(s.Leaks, func(a, b report.Leak) int { return descending(a.Bytes, b.Bytes) })
	}
	s.Resources, s.Stacks = r.Resources() // last, so that the tables above are gone before these rows take their room
}

func (r *Registry) addFindings(s *report.Snapshot, atExit bool) {
	s.Findings = slices.Concat(s.Findings, r.activityFindings(atExit), r.siteFindings(atExit, s.Run != nil))
	slices.SortStableFunc(s.Findings, func(a, b report.Finding) int { return descending(a.Bytes, b.Bytes) })
}

// Kind says what the resource is.
func (res *Resource) Kind() report.Kind {
	if res.Raw() {
		return report.Memory
	}
	return KindOf(&res.Spec)
}

// KindOf says what a spec describes.
func KindOf(spec *driver.Spec) report.Kind {
	if spec.Shape == driver.Buffer {
		return report.Buffer
	}
	return report.Texture
}

// labels returns one label for each call that made or shared the resource and
// still has a handle, oldest first.
func (res *Resource) labels() []Label {
	if res.creations == 1 {
		return []Label{res.holders.Label}
	}
	var all []*Holder
	for h := res.holders; h != nil; h = h.next {
		all = append(all, h)
	}
	slices.SortFunc(all, func(a, b *Holder) int { return cmp.Compare(a.creation, b.creation) })
	var labels []Label
	for _, h := range slices.CompactFunc(all, func(a, b *Holder) bool { return a.creation == b.creation }) {
		labels = append(labels, h.Label)
	}
	return labels
}

// Resources lists what is alive, largest first, and the stacks that the rows refer to.
func (r *Registry) Resources() (rows []report.Resource, stacks [][]report.Frame) {
	rows = make([]report.Resource, 0, r.resources.len-len(r.free))
	for i := range ID(r.resources.len) {
		if r.Resource(i).holders != nil {
			rows = append(rows, r.listed(i))
		}
	}
	return rows, inOrder(rows, r.stacks.Frames)
}

// listed returns a resource's row in a snapshot, but with a stack.ID as its Stack.
func (r *Registry) listed(id ID) report.Resource {
	row, oldest := r.row(id), r.Resource(id).holders
	for oldest.next != nil {
		oldest = oldest.next
	}
	row.ID, row.Stack = r.Resource(id).serial, int(oldest.stack)
	if r.Resource(id).tiled {
		r.describeTiles(id, &row)
	}
	return row
}

// inOrder sorts rows whose Stack is a stack.ID, and makes that an index into the stacks that it returns.
func inOrder(rows []report.Resource, frames func(stack.ID) []report.Frame) (stacks [][]report.Frame) {
	slices.SortStableFunc(rows, func(a, b report.Resource) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Block, b.Block), cmp.Compare(a.Offset, b.Offset))
	})
	numbers := map[stack.ID]int{}
	for i := range rows {
		at := stack.ID(rows[i].Stack)
		if _, known := numbers[at]; !known {
			numbers[at], stacks = len(stacks), append(stacks, frames(at))
		}
		rows[i].Stack = numbers[at]
	}
	return stacks
}

func (r *Registry) row(id ID) report.Resource {
	res := r.Resource(id)
	labels, counts := []Label{res.holders.Label}, r.counts(id) // on the stack, for all but what is shared
	if res.creations != 1 {
		labels = res.labels()
	}
	row := res.row(labels[0])
	for _, l := range labels[1:] {
		row.Aliases = append(row.Aliases, l.Name)
	}
	row.Uploaded, row.ReadBack, row.Evictions, row.Life = counts.Uploaded, counts.ReadBack, counts.Evictions, r.cite(id)
	row.Where, row.ResidentLevels = cmp.Or(counts.Elsewhere, row.Where), max(row.ResidentLevels-counts.Dropped, 0)
	return row
}

func (res *Resource) row(label Label) report.Resource {
	spec := &res.Spec
	row := report.Resource{
		Name: label.Name, Category: label.Category, Kind: res.Kind(), Where: report.RAM,
		Bytes: res.Bytes, Estimated: res.Traits&trace.Estimated != 0, Block: res.Block, Offset: res.Offset, ContentBytes: spec.Size,
		Internal: res.internal(),
	}
	if res.InVRAM {
		row.Where = report.VRAM
	}
	if row.Kind == report.Texture {
		if row.Faces = spec.Faces(); spec.Format != 0 { // a watched program's may not be known
			row.Format = spec.Format.String()
		}
		row.Width, row.Height, row.Depth = int(spec.Width), int(spec.Height), int(spec.Depth)
		row.Layers, row.Samples, row.Levels = int(spec.Layers)/row.Faces, int(spec.Samples), int(spec.Levels)
		if res.Resident {
			row.ResidentLevels = row.Levels
		}
	}
	return row
}

// Largest returns the three largest resources of those that count.
func (r *Registry) Largest(counts func(inVRAM bool, category string) bool) []ledger.Holder {
	const n = 3
	r.AdoptAll()
	top := make([]ledger.Holder, 0, n+1)
	for i := range ID(r.resources.len) {
		res := r.Resource(i)
		if res.holders == nil || len(top) == n && res.Bytes <= top[n-1].Bytes || !counts(res.InVRAM, res.holders.Category) {
			continue
		}
		top = append(top, ledger.Holder{Name: res.labels()[0].Name, Bytes: res.Bytes})
		slices.SortStableFunc(top, func(a, b ledger.Holder) int { return cmp.Compare(b.Bytes, a.Bytes) })
		top = top[:min(len(top), n)]
	}
	return top
}
