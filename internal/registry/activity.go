package registry

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/resmgr/resmgr/internal/dedup"
	"github.com/resmgr/resmgr/internal/fifo"
	"github.com/resmgr/resmgr/report"
)

// Activity is what has happened to a resource since it was made. It is apart
// from Resource, so that one to which nothing happens does not pay for it.
type Activity struct {
	Uploaded, ReadBack uint64
	Evictions          int
	PingPongs          int
	Dropped            int    // levels that are not resident
	Failure            string // why its content cannot be read or saved

	// Elsewhere is where an evicted resource's content is, and else empty.
	Elsewhere report.Place
	// IdleCopy says that it has a copy in RAM that no eviction has needed.
	IdleCopy bool

	lastWrite dedup.Content
	lastPlace uint64
	rewrites  int
	rewritten uint64
}

// A resource is reported once it has come back so many times.
const pingPongs = 3

// Activity returns a live resource's activity. The pointer is good until the next call.
func (r *Registry) Activity(id ID) *Activity {
	for int(id) >= len(r.activity) {
		r.activity = append(r.activity, Activity{})
	}
	if res := &r.resources[id]; !res.active {
		res.active, r.activity[id] = true, Activity{}
	}
	return &r.activity[id]
}

// NoteWrite records a write of some content at a place, a number that tells
// regions apart, and reports whether the write before was the same.
func (r *Registry) NoteWrite(id ID, c dedup.Content, place uint64) (same bool) {
	a := r.Activity(id)
	if same = c.Known() && a.lastWrite == c && a.lastPlace == place; same {
		a.rewrites, a.rewritten = a.rewrites+1, c.Size()
	}
	a.lastWrite, a.lastPlace = c, place
	return same
}

// departed remembers the content of the last resources to go, to know it if it is made again.
type departed struct {
	order fifo.Queue[dedup.Content]
	sent  map[dedup.Content]sendings
}

type sendings struct {
	first, last string
	count       int
}

const maxDeparted = 1024

func (d *departed) add(c dedup.Content, name string) {
	if _, known := d.sent[c]; known {
		return
	}
	if d.sent == nil {
		d.sent = map[dedup.Content]sendings{}
	}
	if d.order.Len() == maxDeparted {
		delete(d.sent, d.order.Pop())
	}
	d.order.Push(c)
	d.sent[c] = sendings{name, name, 1}
}

// returned counts content that has been made again.
func (d *departed) returned(c dedup.Content, name string) {
	if s, known := d.sent[c]; known {
		d.sent[c] = sendings{s.first, name, s.count + 1}
	}
}

// transferWaste lists the duplicates that are not two resources at once.
func (r *Registry) transferWaste() (found []report.Duplicate) {
	for c, s := range r.departed.sent {
		if s.count > 1 {
			found = append(found, report.Duplicate{Kind: report.Reupload, Names: slices.Compact([]string{s.first, s.last}), Bytes: c.Size(), Copies: s.count})
		}
	}
	for id, a := range r.activities {
		name := r.Name(id)
		if a.rewrites > 0 {
			found = append(found, report.Duplicate{Kind: report.Reupload, Names: []string{name}, Bytes: a.rewritten, Copies: a.rewrites + 1})
		}
		if a.IdleCopy {
			found = append(found, report.Duplicate{Kind: report.RAMAndVRAM, Names: []string{name}, Bytes: r.resources[id].Spec.Size, Copies: 2})
		}
	}
	return found
}

func (r *Registry) activities(yield func(ID, *Activity) bool) {
	for id := range r.activity {
		if res := &r.resources[id]; res.holders != nil && res.active && !yield(ID(id), &r.activity[id]) {
			return
		}
	}
}

func (a *Activity) findings(name string, bytes uint64, into []report.Finding) []report.Finding {
	if a.PingPongs >= pingPongs {
		into = append(into, report.Finding{
			Kind: report.PingPong, Names: []string{name}, Count: a.PingPongs, Bytes: bytes,
			Detail: fmt.Sprintf("needed again soon after %d of its %d evictions; pin it, raise its priority or the budget", a.PingPongs, a.Evictions),
		})
	}
	if a.Failure != "" {
		into = append(into, report.Finding{Kind: report.Unavailable, Names: []string{name}, Count: 1, Bytes: bytes, Detail: a.Failure})
	}
	return into
}

// notePast keeps what a resource that is going would have been reported for.
func (r *Registry) notePast(id ID) {
	a, name := &r.activity[id], r.Name(id)
	if len(r.pastFindings) < maxWasted {
		r.pastFindings = a.findings(name, r.resources[id].Spec.Size, r.pastFindings)
	}
	if a.rewrites > 0 && len(r.pastRewrites) < maxWasted {
		r.pastRewrites = append(r.pastRewrites, report.Duplicate{Kind: report.Reupload, Names: []string{name}, Bytes: a.rewritten, Copies: a.rewrites + 1})
	}
}

// Findings lists the resources that ping-pong or are unavailable, and those
// that refuse objects to, largest first. With past, it adds those that are gone.
func (r *Registry) Findings(past bool, refuse func(*Resource) error) (found []report.Finding) {
	if past {
		found = slices.Clone(r.pastFindings)
	}
	for id, a := range r.activities {
		found = a.findings(r.Name(id), r.resources[id].Spec.Size, found)
	}
	for id := range r.resources {
		if res := &r.resources[id]; res.holders != nil {
			if err := refuse(res); err != nil {
				found = append(found, report.Finding{Kind: report.Unsupported, Names: []string{res.holders.Name}, Count: 1, Bytes: res.Bytes, Detail: err.Error()})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b report.Finding) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return found
}
