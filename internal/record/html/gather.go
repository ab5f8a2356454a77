package html

import (
	"math"
	"math/bits"

	"github.com/resmgr/resmgr/report"
)

// mostRows is how many resources of about its size or more a page must have listed before it gathers a resource
// with others. A browser takes seconds over many more.
const mostRows = 100_000

// gatherer decides which resources get a row of their own, and sums the others by stack, category and place,
// so that every total stays right. It is ready when zero.
type gatherer struct {
	listed [65]int // by the number of bits in their sizes
	groups []group
	index  map[groupKey]int32
}

type groupKey struct {
	stack    int
	category string
	where    report.Place
}

type group struct {
	groupKey
	count int
	bytes uint64
}

// seat is where a resource is counted.
type seat struct {
	bytes uint64
	group int32 // or ownRow
}

const ownRow = -1

func (g *gatherer) hasRoom(bytes uint64) bool {
	ahead := 0
	for _, n := range g.listed[bits.Len64(bytes):] {
		ahead += n
	}
	return ahead < mostRows
}

// add counts a resource, in a row of its own or in its group.
func (g *gatherer) add(r *report.Resource, listed bool) seat {
	if listed {
		g.listed[bits.Len64(r.Bytes)]++
		return seat{r.Bytes, ownRow}
	}
	if g.index == nil {
		g.index = map[groupKey]int32{}
	}
	key := groupKey{r.Stack, r.Category, r.Where}
	i, known := g.index[key]
	if !known {
		i = int32(len(g.groups))
		g.index[key], g.groups = i, append(g.groups, group{groupKey: key})
	}
	g.groups[i].count++
	g.groups[i].bytes += r.Bytes
	return seat{r.Bytes, i}
}

func (g *gatherer) remove(s seat) {
	if s.group == ownRow {
		g.listed[bits.Len64(s.bytes)]--
		return
	}
	g.groups[s.group].count--
	g.groups[s.group].bytes -= s.bytes
}

// resource returns what stands for a group, with an ID from the end that no program reaches.
func (g *gatherer) resource(i int32) *report.Resource {
	of := &g.groups[i]
	return &report.Resource{
		ID: math.MaxUint32 - uint32(i), Name: "(smaller resources)", Stack: of.stack, Category: of.category, Where: of.where, Bytes: of.bytes,
	}
}
