package registry

import (
	"slices"

	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// MostObjects is how many of its objects a leak or a duplicate describes.
const MostObjects = 4

// life is that of a watched program's object.
type life struct {
	report.Life
	usage    trace.Usage
	unlogged bool // it has changed since it was recorded
	cited    bool // a snapshot may point to it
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
		return trace.Life{Usage: l.usage, Made: l.Made, LastUsed: l.LastUsed}
	}
	return trace.Life{}
}

// SetLife records what has been seen of a watched program's object. A trace gets only the last before each flush.
func (r *Registry) SetLife(id ID, to trace.Life) {
	if to == r.Life(id) {
		return
	}
	for int(id) >= len(r.lives) {
		r.lives = append(r.lives, nil)
	}
	if r.lives[id] == nil {
		r.lives[id] = new(life)
	}
	l := r.lives[id]
	if l.Made, l.LastUsed = to.Made, to.LastUsed; l.usage != to.Usage {
		l.usage, l.Usage = to.Usage, r.usageNames(to.Usage)
	}
	if r.Recording() && !l.unlogged {
		l.unlogged, r.log.lived = true, append(r.log.lived, id)
	}
}

// usageNames keeps one list for all objects of a usage.
func (r *Registry) usageNames(u trace.Usage) []string {
	u &= trace.Presented<<1 - 1
	if r.usages == nil {
		r.usages = map[trace.Usage][]string{}
	}
	if r.usages[u] == nil {
		r.usages[u] = slices.Clip(u.Names())
	}
	return r.usages[u]
}

func (r *Registry) logLife(id ID) {
	if l := r.life(id); l != nil && l.unlogged {
		if l.unlogged = false; r.Recording() {
			r.log.Lived(r.slot(id), r.Life(id))
		}
	}
}

// SetThumbnail gives a PNG file to a resource that has a Life.
func (r *Registry) SetThumbnail(id ID, png []byte) {
	if l := r.life(id); l != nil {
		if r.logLife(id); r.Recording() {
			r.log.Thumbnail(r.slot(id), png)
		}
		l.Thumbnail = png
	}
}

// Cited reports whether a report may show a resource once it has been released.
func (r *Registry) Cited(id ID) bool {
	res, l := &r.resources[id], r.life(id)
	return l != nil && (l.cited || res.content.Known() && !r.contents.Alone(id) || res.active && r.activity[id].Rewrites > 0)
}

// cite returns a resource's Life for a snapshot, or nil if it has none.
func (r *Registry) cite(id ID) *report.Life {
	l := r.life(id)
	switch {
	case l == nil:
		return nil
	case r.WholeLives:
		l.cited = true
		return &l.Life
	}
	now := l.Life
	return &now
}

// WithObject adds a watched program's object to those that a leak or a duplicate describes, if there is room.
func (r *Registry) WithObject(objects []report.Resource, id ID) []report.Resource {
	if r.life(id) == nil || len(objects) >= MostObjects {
		return objects
	}
	return append(objects, r.row(id))
}
