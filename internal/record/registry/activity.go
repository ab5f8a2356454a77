package registry

import (
	"fmt"
	"slices"

	"github.com/resmgr/resmgr/internal/base/fifo"
	"github.com/resmgr/resmgr/internal/record/dedup"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// Activity is what has happened to a resource since it was made. It is apart
// from Resource, so that one to which nothing happens does not pay for it.
type Activity struct {
	trace.Counts
	lastWrite dedup.Content
	lastPlace uint64
	rewriter  stack.ID // if located
	located   bool
}

const activityPage = 64

// activityTable is by ID. A page is nil until a resource in it has an Activity.
type activityTable []*[activityPage]Activity

func (t activityTable) at(id ID) *Activity { return &t[id/activityPage][id%activityPage] }

func (t *activityTable) start(id ID, counts trace.Counts) {
	for int(id/activityPage) >= len(*t) {
		*t = append(*t, nil)
	}
	if page := &(*t)[id/activityPage]; *page == nil {
		*page = new([activityPage]Activity)
	}
	*t.at(id) = Activity{Counts: counts}
}

// A resource is reported once it has come back so many times.
const pingPongs = 3

// Activity returns a live resource's activity, for a change. The pointer is good until the next call.
func (r *Registry) Activity(id ID) *Activity {
	res := r.Resource(id)
	if !res.active {
		r.activity.start(id, r.counts(id))
		res.active = true
	}
	if r.Recording() && !res.unlogged {
		if len(r.log.changed) >= 2*r.resources.len { // a program without frames
			r.FlushTrace()
		}
		res.unlogged, r.log.changed = true, append(r.log.changed, id)
	}
	return r.activity.at(id)
}

// NoteWrite records a write of some content at a place, a number that tells
// regions apart, and reports whether the write before was the same.
func (r *Registry) NoteWrite(id ID, c dedup.Content, place uint64) (same bool) {
	a := r.Activity(id)
	if same = c.Known() && a.lastWrite == c && a.lastPlace == place; same {
		a.Rewrites, a.Rewritten = a.Rewrites+1, c.Size()
	}
	a.lastWrite, a.lastPlace = c, place
	return same
}

// RewrittenAt gives the call that has repeated a write. The finding then has that, and not the one that made the resource.
func (r *Registry) RewrittenAt(id ID, at stack.ID) {
	if a := r.Activity(id); !a.located || a.rewriter != at {
		a.rewriter, a.located = at, true
		r.logRewriter(id)
	}
}

func (r *Registry) rewrites(id ID) report.Duplicate {
	a := r.activity.at(id)
	d := r.single(id, report.Reupload, a.Rewritten, a.Rewrites+1)
	if a.located {
		d.Stack = r.stacks.Frames(a.rewriter)
	}
	return d
}

// departed remembers the content of the last resources to go, to know it if it is made again.
type departed struct {
	order fifo.Queue[dedup.Content]
	sent  map[dedup.Content]sendings
}

type sendings struct {
	first, last string
	count       int
	at          stack.ID // of the last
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
		// Content that has come back is a finding, and outlasts the rest.
		if oldest := d.order.Pop(); d.sent[oldest].count == 1 || len(d.sent) >= maxDeparted+maxWasted {
			delete(d.sent, oldest)
		}
	}
	d.order.Push(c)
	d.sent[c] = sendings{first: name, last: name, count: 1}
}

// returned counts content that has been made again.
func (d *departed) returned(c dedup.Content, as *Holder) {
	if s, known := d.sent[c]; known {
		d.sent[c] = sendings{s.first, as.Name, s.count + 1, as.stack}
	}
}

// transferWaste lists the duplicates that are not two resources at once.
func (r *Registry) transferWaste() (found []report.Duplicate) {
	for c, s := range r.departed.sent {
		if s.count > 1 {
			found = append(found, report.Duplicate{Kind: report.Reupload, Names: slices.Compact([]string{s.first, s.last}), Bytes: c.Size(), Copies: s.count, Stack: r.stacks.Frames(s.at)})
		}
	}
	for id, a := range r.activities {
		if a.Rewrites > 0 {
			found = append(found, r.rewrites(id))
		}
		if a.IdleCopy {
			found = append(found, r.single(id, report.RAMAndVRAM, r.Resource(id).Spec.Size, 2))
		}
	}
	return found
}

func (r *Registry) activities(yield func(ID, *Activity) bool) {
	for id := range ID(min(r.resources.len, len(r.activity)*activityPage)) {
		if res := r.Resource(id); res.holders != nil && res.active && !yield(id, r.activity.at(id)) {
			return
		}
	}
}

// single is a duplicate that concerns one resource.
func (r *Registry) single(id ID, kind report.DuplicateKind, bytes uint64, copies int) report.Duplicate {
	h := r.Resource(id).holders
	return report.Duplicate{Kind: kind, Names: []string{h.Name}, Bytes: bytes, Copies: copies, Stack: r.stacks.Frames(h.stack), Objects: r.WithObject(nil, id)}
}

// Finding returns a finding about one resource.
func (r *Registry) Finding(id ID, kind report.FindingKind, count int, detail string) report.Finding {
	res := r.Resource(id)
	return report.Finding{Kind: kind, Names: []string{res.holders.Name}, Count: count, Bytes: res.Spec.Size, Detail: detail, Stack: r.stacks.Frames(res.holders.stack)}
}

func (r *Registry) appendFindings(into []report.Finding, id ID) []report.Finding {
	a := r.activity.at(id)
	if a.PingPongs >= pingPongs {
		detail := fmt.Sprintf("needed again soon after %d of its %d evictions; pin it, raise its priority or the budget", a.PingPongs, a.Evictions)
		into = append(into, r.Finding(id, report.PingPong, a.PingPongs, detail))
	}
	if a.Failure != "" {
		into = append(into, r.Finding(id, report.Unavailable, 1, a.Failure))
	}
	return into
}

// notePast keeps what a resource that is going would have been reported for.
func (r *Registry) notePast(id ID) {
	if len(r.pastFindings) < maxWasted {
		r.pastFindings = r.appendFindings(r.pastFindings, id)
	}
	if a := r.activity.at(id); a.Rewrites > 0 && len(r.pastRewrites) < maxWasted {
		r.pastRewrites = append(r.pastRewrites, r.rewrites(id))
	}
}

// activityFindings lists the resources that ping-pong or are unavailable. With past, it adds those that are gone.
func (r *Registry) activityFindings(past bool) (found []report.Finding) {
	if past {
		found = slices.Clone(r.pastFindings)
	}
	for id := range r.activities {
		found = r.appendFindings(found, id)
	}
	return found
}
