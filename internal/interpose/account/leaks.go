package account

import (
	"cmp"
	"maps"
	"runtime/debug"
	"slices"

	"github.com/resmgr/resmgr/internal/interpose/symbols"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/report"
)

// A line that leaks for hours is not to make the state of a trace grow with it.
const mostNames = 256

// leakSet groups objects that have gone with their device or process, by kind and line.
type leakSet struct {
	groups []*leakGroup
	index  map[line]*leakGroup
}

type line struct {
	kind report.Kind
	at   report.Frame
}

type leakGroup struct {
	report.Leak
	paths map[*site]report.Path
}

func (s *leakSet) group(kind report.Kind, at *site) *leakGroup {
	key := line{kind: kind}
	if len(at.frames) > 0 {
		key.at = at.frames[0]
	}
	if s.index == nil {
		s.index = map[line]*leakGroup{}
	}
	if s.index[key] == nil {
		s.index[key] = &leakGroup{report.Leak{Kind: kind, Stack: at.frames}, map[*site]report.Path{}}
		s.groups = append(s.groups, s.index[key])
	}
	return s.index[key]
}

func (g *leakGroup) add(name string, bytes uint64, at *site) {
	g.Names, g.Count, g.Bytes = withName(g.Names, name), g.Count+1, g.Bytes+bytes
	path := g.paths[at]
	g.paths[at] = report.Path{Count: path.Count + 1, Bytes: path.Bytes + bytes, Stack: at.frames}
}

func (s *leakSet) list(proven bool) (leaks []report.Leak) {
	for _, g := range s.groups {
		l := g.Leak
		l.Proven = proven
		registry.SetPaths(&l, slices.Collect(maps.Values(g.paths)))
		leaks = append(leaks, l)
	}
	return leaks
}

func withName(names []string, name string) []string {
	if len(names) < mostNames && !slices.Contains(names, name) {
		return append(names, name)
	}
	return names
}

func sorted(leaks []report.Leak) []report.Leak {
	slices.SortStableFunc(leaks, func(a, b report.Leak) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return leaks
}

func frames(calls []symbols.Call) []report.Frame {
	all := make([]report.Frame, len(calls))
	for i, c := range calls {
		all[i] = c.Frame
	}
	return all
}

// Leak ends objects that were alive when their device or context was destroyed.
func (p *Process) Leak(objects []*Object) { p.abandon(&p.proven, objects) }

func (p *Process) abandon(into *leakSet, objects []*Object) {
	if len(objects) > manyObjects {
		debug.FreeOSMemory() // what follows is to take the room that their watcher has had
	}
	p.notePeak(true)
	sizes, listed := make([]uint64, len(p.alive)), make([]*leakGroup, len(p.alive)) // by index
	for _, o := range objects {
		sizes[o.index] = p.bytes(o)
	}
	slices.SortStableFunc(oldestFirst(objects), func(a, b *Object) int { return cmp.Compare(sizes[b.index], sizes[a.index]) })
	for _, o := range objects {
		if p.excuses.Match([]string{o.holder.Name}, p.madeAt(o).calls) {
			p.run.Suppressed++
		} else {
			listed[o.index] = into.group(p.resource(o).Kind(), p.madeAt(o))
		}
	}
	for _, o := range objects {
		g := listed[o.index]
		if g == nil {
			continue
		}
		g.add(o.holder.Name, sizes[o.index], p.madeAt(o))
		g.Objects = p.registry.WithObject(g.Objects, o.holder.Resource)
		for _, r := range o.ranges {
			if r.in != nil && listed[r.in.index] != nil {
				memory := listed[r.in.index]
				g.Within, memory.Holds = g.Within+r.size, withName(memory.Holds, o.holder.Name)
			}
		}
	}
	for _, o := range objects {
		p.Destroy(o)
	}
}
