package html

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"reflect"
	"slices"

	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/report"
)

// History is the moments of a trace that a page can show. Each is kept as its difference
// from the one before, and history.js plays those back. It is ready when zero.
type History struct {
	Stacks [][]report.Frame // that its resources refer to
	Stride int              // it has one frame in so many
	// These are indices of steps. Foot is that after which the rise to the peak starts, or -1.
	Shown, Peak, Foot int

	steps                                   []json.RawMessage
	size, mostAlive, nameBytes              int
	resources, blocks, heaps, budgets, rest table
	names                                   []string       // those that its resources have had, to be ranked
	stated                                  []report.Block // those of an older trace's last State
	nameIndex                               map[string]int
	lives                                   map[uint32]*report.Life // they change until the trace ends
	small                                   gatherer
	seats                                   map[uint32]seat // of the live resources
	regrouped                               map[int32]bool  // the groups that the step in hand has changed
}

// Step is one moment of a History.
type Step struct {
	registry.Changes
	Moment *report.Moment
	Sample report.Sample    // with the highest use since the step before
	Head   *report.Snapshot // as registry.Replay gives it
}

// table is the rows that the page has after the steps so far, by a key.
type table struct {
	rows   map[uint32][]any
	newest []any // the last row to be added, as it was then
	// patches is the changes of the step in hand. Each starts with a key. That alone removes the row, and pairs
	// of column and value change it. A row is added whole, or with a negative key as the changes to the newest.
	patches [][]any
}

func (t *table) set(key uint32, row []any) {
	if t.rows == nil {
		t.rows = map[uint32][]any{}
	}
	old := t.rows[key]
	t.rows[key] = row
	switch {
	case len(old) == len(row):
		if patch := appendChanges([]any{key}, old, row); len(patch) > 1 {
			t.patches = append(t.patches, patch)
		}
		return
	case len(t.newest) == len(row) && key > 0:
		t.patches = append(t.patches, appendChanges([]any{-int64(key)}, t.newest, row))
	default:
		t.patches = append(t.patches, []any{key, row})
	}
	t.newest = row
}

func appendChanges(patch, old, row []any) []any {
	for column, value := range row {
		if !reflect.DeepEqual(value, old[column]) {
			patch = append(patch, column, value)
		}
	}
	return patch
}

func (t *table) remove(key uint32) {
	if t.rows[key] != nil {
		delete(t.rows, key)
		t.patches = append(t.patches, []any{key})
	}
}

// cut removes the rows from an index on, in a table whose keys are indices.
func (t *table) cut(length int) {
	for len(t.rows) > length {
		t.remove(uint32(len(t.rows) - 1))
	}
}

// take ends a step. JavaScript reads 0 as no patches.
func (t *table) take() any {
	patches := t.patches
	if t.patches = nil; patches == nil {
		return 0
	}
	return patches
}

// Len returns how many steps there are.
func (h *History) Len() int { return len(h.steps) }

// Size returns about how many bytes the steps take beyond the rows of the fullest, which no page can do without.
func (h *History) Size() int {
	const besidesName = 50
	return h.size - h.mostAlive*(besidesName+h.nameBytes/max(len(h.names), 1))
}

// Add appends a step.
func (h *History) Add(s *Step) error {
	h.addResources(s)
	h.addBlocks(s)
	for i, p := range s.Head.Heaps {
		h.heaps.set(uint32(i), []any{p.Size, p.DeviceLocal, p.Blocks, p.Reserved, p.Used, p.Staging, p.LargestFree, p.DriverBudget, p.DriverUsage})
	}
	for i, b := range s.Head.Budgets {
		h.budgets.set(uint32(i), []any{b.Name, b.Limit, b.Used, b.Peak, b.Category})
	}
	h.heaps.cut(len(s.Head.Heaps))
	h.budgets.cut(len(s.Head.Budgets))
	h.rest.set(0, []any{s.Head.Profile, s.Head.Reserved, s.Head.Allocators, s.Moment.BlocksFrom})
	var brief [][]any
	for _, b := range s.Brief {
		brief = append(brief, []any{b.Stack, b.Name, b.Count, b.Bytes})
	}
	inside := 0
	if s.Moment.Inside {
		inside = 1
	}
	step := []any{
		s.Moment.Frame, s.Sample.Micros, s.Sample.VRAM, s.Sample.RAM, inside,
		h.resources.take(), h.blocks.take(), h.heaps.take(), h.budgets.take(), h.rest.take(), (&table{patches: brief}).take(),
	}
	for step[len(step)-1] == any(0) {
		step = step[:len(step)-1]
	}
	encoded, err := json.Marshal(step)
	h.steps, h.size, h.mostAlive = append(h.steps, encoded), h.size+len(encoded), max(h.mostAlive, len(h.resources.rows))
	return err
}

func (h *History) addResources(s *Step) {
	if h.seats == nil {
		h.nameIndex, h.lives, h.seats, h.regrouped = map[string]int{}, map[uint32]*report.Life{}, map[uint32]seat{}, map[int32]bool{}
	}
	for _, id := range s.Gone {
		h.unseat(id)
		h.resources.remove(id)
	}
	for r := range s.Resources {
		// One that changed its seat would seem to be new, so only growth lets it leave its group.
		was, alive := h.unseat(r.ID)
		at := h.small.add(&r, alive && was.group == ownRow || (!alive || r.Bytes > was.bytes) && h.small.hasRoom(r.Bytes))
		if h.seats[r.ID] = at; at.group == ownRow {
			h.addRow(&r, 0)
		} else {
			h.regrouped[at.group] = true
		}
	}
	for _, i := range slices.Sorted(maps.Keys(h.regrouped)) {
		if r, members := h.small.resource(i), h.small.groups[i].count; members > 0 {
			h.addRow(r, members)
		} else {
			h.resources.remove(r.ID)
		}
	}
	clear(h.regrouped)
}

// unseat stops counting a resource.
func (h *History) unseat(id uint32) (at seat, alive bool) {
	if at, alive = h.seats[id]; !alive {
		return at, false
	}
	delete(h.seats, id)
	if h.small.remove(at); at.group != ownRow {
		h.regrouped[at.group] = true
	}
	return at, true
}

// addRow gives the row the index of its name in place of a rank, and keeps its Life apart. Its ID is its key.
func (h *History) addRow(r *report.Resource, members int) {
	if _, known := h.nameIndex[r.Name]; !known {
		h.nameIndex[r.Name], h.names = len(h.names), append(h.names, r.Name)
		h.nameBytes += len(r.Name)
	}
	row := rowOf(r, h.nameIndex[r.Name], members)
	if r.Life != nil {
		if h.lives[r.ID] == nil {
			h.size += 70
		}
		h.lives[r.ID], row = r.Life, row[:len(row)-1]
	}
	h.resources.set(r.ID, row)
}

// addBlocks takes those that have changed or, from an older trace, all those of the last State.
func (h *History) addBlocks(s *Step) {
	blocks := s.Blocks
	if all := s.Head.Blocks; !sameSlice(all, h.stated) {
		for _, b := range h.stated {
			if _, stays := slices.BinarySearchFunc(all, b.ID, func(b report.Block, id uint32) int { return cmp.Compare(b.ID, id) }); !stays {
				h.blocks.remove(b.ID)
			}
		}
		h.stated, blocks = all, slices.Concat(all, blocks)
	}
	for _, b := range blocks {
		if b.Size == 0 {
			h.blocks.remove(b.ID)
		} else {
			h.blocks.set(b.ID, []any{b.Heap, b.Size, b.Used, b.Dedicated, b.Pool})
		}
	}
}

func sameSlice(a, b []report.Block) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// WriteHistory writes the page of a trace. It takes from s what covers the whole run.
func WriteHistory(w io.Writer, s *report.Snapshot, h *History) error {
	type history struct {
		Steps  []json.RawMessage       `json:"steps"`
		Stride int                     `json:"stride"`
		Shown  int                     `json:"shown"`
		Peak   int                     `json:"peak"`
		Foot   int                     `json:"foot"`
		Ranks  []int                   `json:"ranks"`
		Lives  map[uint32]*report.Life `json:"lives"`
	}
	whole := *s
	whole.Resources, whole.Blocks, whole.Stacks = nil, nil, h.Stacks
	ranks := nameRanks(len(h.names), func(i int) string { return h.names[i] })
	return write(w, struct {
		*data
		History history `json:"history"`
	}{dataOf(&whole, false), history{h.steps, h.Stride, h.Shown, h.Peak, h.Foot, ranks, h.lives}}, false)
}
