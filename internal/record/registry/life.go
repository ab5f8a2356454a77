package registry

import (
	"slices"

	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// mostObjects is how many of its objects a leak or a duplicate describes.
const mostObjects = 4

// life is that of a watched program's object. It is small, since every one has it.
type life struct {
	shown          *report.Life // nil until it is needed, and then kept up to date
	uploaded       uint64       // until its resource has an Activity
	made, lastUsed uint32
	usage          trace.Usage
	cited          bool // a report may show it
	// These have changed since they were recorded.
	unlogged, uploadUnlogged bool
}

// usageNames keeps one list for all objects of a usage.
type usageNames map[trace.Usage][]string

// show brings shown up to date, and returns it.
func (l *life) show(names usageNames) *report.Life {
	if l.shown == nil {
		l.shown = new(report.Life)
	}
	usage := l.usage & (trace.Presented<<1 - 1)
	if names[usage] == nil {
		names[usage] = slices.Clip(usage.Names())
	}
	l.shown.Usage, l.shown.Made, l.shown.LastUsed = names[usage], uint64(l.made), uint64(l.lastUsed)
	return l.shown
}

func (r *Registry) life(id ID) *life {
	if int(id) < len(r.lives) {
		return r.lives[id]
	}
	return nil
}

// Life returns what SetLife was last given for a resource.
func (r *Registry) Life(id ID) trace.Life {
	if l := r.life(id); l != nil {
		return trace.Life{Usage: l.usage, Made: uint64(l.made), LastUsed: uint64(l.lastUsed)}
	}
	return trace.Life{}
}

// SetLife records what has been seen of a watched program's object. A trace gets only the last before each flush.
func (r *Registry) SetLife(id ID, to trace.Life) {
	if to == r.Life(id) {
		return
	}
	if r.usages == nil {
		r.usages = usageNames{}
	}
	for int(id) >= len(r.lives) {
		r.lives = append(r.lives, nil)
	}
	if r.lives[id] == nil {
		r.lives[id] = new(life)
	}
	l := r.lives[id]
	if l.usage, l.made, l.lastUsed = to.Usage, uint32(to.Made), uint32(to.LastUsed); l.shown != nil {
		l.show(r.usages)
	}
	r.logLater(id, &l.unlogged)
}

// Uploaded counts bytes sent to a resource that has a Life, and so spares most an Activity.
func (r *Registry) Uploaded(id ID, bytes uint64) {
	if r.Resource(id).active {
		r.Activity(id).Uploaded += bytes
		return
	}
	l := r.lives[id]
	l.uploaded += bytes
	r.logLater(id, &l.uploadUnlogged)
}

// counts returns a resource's, whether or not it has an Activity.
func (r *Registry) counts(id ID) trace.Counts {
	if r.Resource(id).active {
		return r.activity.at(id).Counts
	}
	if l := r.life(id); l != nil {
		return trace.Counts{Uploaded: l.uploaded}
	}
	return trace.Counts{}
}

// logLater sets one of a life's two flags for logLife.
func (r *Registry) logLater(id ID, unlogged *bool) {
	if r.Recording() && !*unlogged {
		*unlogged, r.log.lived = true, append(r.log.lived, id)
	}
}

func (r *Registry) logLife(id ID) {
	l := r.life(id)
	if l == nil {
		return
	}
	if l.unlogged && r.Recording() {
		r.log.Lived(r.slot(id), r.Life(id))
	}
	if l.uploadUnlogged && r.Recording() {
		counts := r.counts(id)
		r.log.Activity(r.slot(id), &counts)
	}
	l.unlogged, l.uploadUnlogged = false, false
}

// SetThumbnail gives a PNG file to a resource that has a Life.
func (r *Registry) SetThumbnail(id ID, png []byte) {
	if l := r.life(id); l != nil {
		if r.logLife(id); r.Recording() {
			r.log.Thumbnail(r.slot(id), png)
		}
		l.show(r.usages).Thumbnail = png
	}
}

// Cited reports whether a report may show a resource once it has been released.
func (r *Registry) Cited(id ID) bool {
	res, l := r.Resource(id), r.life(id)
	return l != nil && (l.cited || res.content.Known() && !r.contents.Alone(id) || r.counts(id).Rewrites > 0)
}

// cite returns a resource's Life for a snapshot, or nil if it has none.
func (r *Registry) cite(id ID) *report.Life {
	l := r.life(id)
	switch {
	case l == nil:
		return nil
	case r.WholeLives:
		l.cited = true
		return l.show(r.usages)
	}
	apart := life{usage: l.usage, made: l.made, lastUsed: l.lastUsed}
	if apart.show(r.usages); l.shown != nil {
		apart.shown.Thumbnail = l.shown.Thumbnail
	}
	return apart.shown
}

// WithObject adds a watched program's object to those that a leak or a duplicate describes, if there is room.
func (r *Registry) WithObject(objects []report.Resource, id ID) []report.Resource {
	if r.life(id) == nil || len(objects) >= mostObjects {
		return objects
	}
	return append(objects, r.row(id))
}
