package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
)

// WriteText writes a summary for people. Long lists are cut, with a count of
// the rest; WriteJSON has them whole. The layout may change between versions.
func (s *Snapshot) WriteText(w io.Writer) error {
	largest := mostResources
	if top, ok := w.(text.Top); ok {
		largest = top.N
	}
	duplicates := s.duplicateText()
	if duplicates == "" && s.contentSeen() {
		duplicates = "No duplicates\n"
	}
	sections := []string{
		s.headText(), s.budgetText(), s.causeText(), s.reservedText(), s.timelineText(), s.heapText(), s.blockText(),
		s.resourceText(largest), s.sceneText(largest), s.computedText(), s.unreadText(), s.evictedText(), s.categoryText(), s.lineText(), s.allocatorText(), s.Run.objectText(), s.Run.callText(),
		duplicates, s.findingText(), s.aliveText(), s.leakText(), s.cleanText(), s.Run.uncheckedText(), s.adviceText(),
	}
	sections = slices.DeleteFunc(sections, func(s string) bool { return s == "" })
	_, err := io.WriteString(w, strings.Join(sections, "\n"))
	return err
}

func (s *Snapshot) headText() string {
	rows := append(s.runRows(),
		[]string{"Device", text.Escape(fmt.Sprintf("%s (%s)", s.Device.Name, s.Device.API))},
		[]string{"Profile", text.Escape(cmp.Or(s.Profile, "none: the device's own size"))},
	)
	if s.Moment != nil {
		rows = append(rows, s.momentRows()...)
	} else if s.Frame > 0 {
		rows = append(rows, []string{"Frames", strconv.FormatUint(s.Frame, 10)})
	}
	if s.CutOff && s.Run == nil {
		rows = append(rows, []string{"Cut off", "the program had not closed its Manager"})
	}
	if t := s.Transfers; t != (Transfers{}) {
		rows = append(rows, []string{"Transfers", fmt.Sprintf("%s uploaded (%s redundant), %s read back",
			bytesize.Format(t.Uploaded), bytesize.Format(t.Redundant), bytesize.Format(t.ReadBack))})
		if t.Evicted|t.Moved != 0 {
			rows = append(rows, []string{"", fmt.Sprintf("%s evicted, %s moved", bytesize.Format(t.Evicted), bytesize.Format(t.Moved))})
		}
		if t.PeakFrame != 0 {
			rows = append(rows, []string{"", fmt.Sprintf("%s uploaded in the last frame, and at most %s in one", bytesize.Format(t.LastFrame), bytesize.Format(t.PeakFrame))})
		}
	}
	verdict := "fits"
	if s.found(LoadOrder) {
		verdict += " if loaded in the order that the findings give"
	}
	switch {
	case s.found(Unloadable):
		verdict = "CANNOT BE LOADED, though it fits at rest: see the findings"
	case !s.Fits:
		verdict = "DOES NOT FIT"
	case len(s.Failed)+len(s.Unread) > 0:
		verdict += ", but incomplete"
	case s.Sizes != nil:
		verdict += text.WithinMargin(s.Sizes.WithinMargin)
	}
	if s.Sizes != nil {
		rows = append(rows, []string{"Sizes", text.Escape(s.Sizes.String())})
	}
	rows = append(rows, []string{"Verdict", verdict})
	for _, line := range s.overspent() {
		rows = append(rows, []string{"", strings.TrimSpace(line)})
	}
	if s.found(Unsupported) {
		rows = append(rows, []string{"", "the target cannot take some textures: see the findings"})
	}
	if n := len(s.Failed); n > 0 {
		rows = append(rows, []string{"", "INCOMPLETE: it leaves out " + text.Count(n, "path") + " that failed"})
	}
	if n := len(s.Unread); n > 0 {
		rows = append(rows, []string{"", "INCOMPLETE: it leaves out " + text.Count(n, "asset") + " that resmgr cannot read"})
	}
	return text.Table("", "ll", rows)
}

func (s *Snapshot) found(kind FindingKind) bool {
	return slices.ContainsFunc(s.Findings, func(f Finding) bool { return f.Kind == kind })
}

func (s *Snapshot) budgetText() string {
	rows := [][]string{{"name", "used", "peak", "limit", "peak/limit", "headroom"}}
	for _, b := range s.Budgets {
		peak := max(b.Peak, b.Used)
		limit, share, room := "none", "-", "-"
		if b.Limit != 0 {
			limit, share, room = bytesize.Format(b.Limit), percent(peak, b.Limit), bytesize.Headroom(peak, b.Limit)
		}
		name := text.Name(text.BudgetName(b.Name, b.Category))
		rows = append(rows, []string{name, bytesize.Format(b.Used), bytesize.Format(peak), limit, share, room})
	}
	return section("Budgets", "lrrrrr", rows)
}

func (s *Snapshot) reservedText() string {
	rows := [][]string{{"size", "in", "name"}}
	for _, r := range s.Reserved {
		rows = append(rows, []string{bytesize.Format(r.Bytes), text.Escape(r.Budget), text.Name(r.Name)})
	}
	return section("Reserved (counted as used)", "rll", rows)
}

func (s *Snapshot) heapText() string {
	rows := [][]string{{"heap", "size", "blocks", "reserved", "used", "staging", "largest free", "fragmentation"}}
	for i, h := range s.Heaps {
		kind := "host"
		if h.DeviceLocal {
			kind = "device"
		}
		rows = append(rows, []string{
			fmt.Sprintf("%d %s", i, kind), bytesize.Format(h.Size), strconv.Itoa(h.Blocks),
			bytesize.Format(h.Reserved), bytesize.Format(h.Used), bytesize.Format(h.Staging),
			bytesize.Format(h.LargestFree), fmt.Sprintf("%.0f%%", 100*h.Fragmentation),
		})
	}
	if s.Run != nil {
		rows[0][2], rows[0][3], rows[0][4], rows[0][5] = "allocations", "allocated", "bound", "unbound"
		for i, h := range s.Heaps {
			rows[i+1][5] = bytesize.Format(h.Reserved - min(h.Used, h.Reserved))
		}
	}
	return section("Heaps", "lrrrrrrr", rows)
}

func (s *Snapshot) resourceText(most int) string {
	if len(s.Resources) == 0 {
		return "No resources\n"
	}
	rows, align := [][]string{{"size", "in", "shape", "format", "name"}}, "rllll"
	lives := slices.ContainsFunc(s.Resources, func(r Resource) bool { return r.Life != nil })
	if lives {
		rows[0], align = slices.Insert(rows[0], 4, "usage", "made in frame", "last used"), "rllllrrl"
	}
	var total uint64
	note := ""
	all := s.takingMemory()
	for i, r := range largestFirst(all, func(r *Resource) uint64 { return r.Bytes }) {
		total += r.Bytes
		if i >= most {
			continue
		}
		size, name := bytesize.Format(r.Bytes), text.Name(r.Name)
		if r.Estimated {
			size, note = "~"+size, "  ~ is an estimate: the API does not tell the size\n"
		}
		if r.Computed {
			name += " (computed)"
		}
		if s.Run != nil && r.Kind == Memory {
			name += " (the unbound part of " + bytesize.Format(r.ContentBytes) + ")"
		}
		name += r.tileNote()
		if len(r.Aliases) > 0 {
			name += " (also " + text.Names(r.Aliases, 2) + ")"
		}
		row := []string{size, text.Escape(string(r.Where)), shape(*r), text.Escape(cmp.Or(r.Format, "-"))}
		if lives {
			row = append(row, r.lifeCells()...)
		}
		rows = append(rows, append(row, name))
	}
	when := ""
	if n := len(s.Timeline); s.Run != nil && s.Run.Ended != "" && (n == 0 || s.Frame >= s.Timeline[n-1].Frame) {
		when = " at the peak"
	}
	title := fmt.Sprintf("Largest resources%s (%s in %s)", when, bytesize.Format(total), text.Count(len(all), "resource"))
	return section(title, align, rows) + text.More(len(all)-most) + note
}

// resourcesThat picks some without copying them, as there may be 100,000.
func (s *Snapshot) resourcesThat(pass func(*Resource) bool) (picked []*Resource) {
	for i := range s.Resources {
		if pass(&s.Resources[i]) {
			picked = append(picked, &s.Resources[i])
		}
	}
	return picked
}

// computedText sums the sizes that no load has shown, by what they were computed from.
func (s *Snapshot) computedText() string {
	if len(s.Files) == 0 {
		return ""
	}
	sizes := map[string]uint64{}
	for _, r := range s.Resources {
		sizes[r.Name] = r.Bytes
	}
	bytes, names := map[string]uint64{}, map[string][]string{}
	for _, f := range s.Files {
		if f.Computed && f.Name == f.Resource {
			how := f.ComputedFrom + " as " + cmp.Or(f.Format, "plain geometry")
			bytes[how], names[how] = bytes[how]+sizes[f.Name], append(names[how], f.Name)
		}
	}
	rows := [][]string{{"size", "from", "names"}}
	for _, how := range largestFirst(slices.Sorted(maps.Keys(bytes)), func(how string) uint64 { return bytes[how] }) {
		rows = append(rows, []string{bytesize.Format(bytes[how]), text.Escape(how), text.Names(names[how], 1)})
	}
	return section("Sizes computed from how files ship", "rll", rows)
}

// evictedText lists what eviction has touched, the costliest to bring back first.
func (s *Snapshot) evictedText() string {
	evicted := largestFirst(s.resourcesThat(func(r *Resource) bool { return r.Evictions > 0 }), func(r *Resource) uint64 { return r.Uploaded })
	rows := [][]string{{"uploaded", "read back", "evictions", "now in", "shape", "name"}}
	for _, r := range evicted[:min(len(evicted), mostResources)] {
		rows = append(rows, []string{
			bytesize.Format(r.Uploaded), bytesize.Format(r.ReadBack), strconv.Itoa(r.Evictions), text.Escape(string(r.Where)), shape(*r), text.Name(r.Name),
		})
	}
	return section("Evicted at some time ("+text.Count(len(evicted), "resource")+")", "rrrlll", rows) + text.More(len(evicted)-mostResources)
}

// shape gives a texture's extent, and whatever else multiplies its size.
func shape(r Resource) string {
	if r.Kind != Texture {
		return text.Escape(string(r.Kind))
	}
	s := fmt.Sprintf("%dx%d", r.Width, r.Height)
	if r.Depth > 1 {
		s += fmt.Sprintf("x%d", r.Depth)
	}
	if r.Faces > 1 {
		s += " cube"
	}
	if r.Layers > 1 {
		s += fmt.Sprintf(", %d layers", r.Layers)
	}
	if r.Samples > 1 {
		s += fmt.Sprintf(", %d samples", r.Samples)
	}
	if r.ResidentLevels < r.Levels {
		s += fmt.Sprintf(", %d of %s", r.ResidentLevels, text.Count(r.Levels, "level"))
	} else if r.Levels > 1 {
		s += fmt.Sprintf(", %d levels", r.Levels)
	}
	return s
}

func (s *Snapshot) categoryText() string {
	all, total := sumBy(s.takingMemory(), func(r *Resource) (string, bool) { return r.Category, true })
	if len(all) == 1 && all[0].key == "" {
		return ""
	}
	rows := [][]string{{"size", "share", "resources", "name"}}
	for _, c := range all[:min(len(all), mostCategories)] {
		rows = append(rows, []string{bytesize.Format(c.bytes), percent(c.bytes, total), strconv.Itoa(c.count), text.Name(cmp.Or(c.key, "(none)"))})
	}
	return section("Categories", "rrrl", rows) + text.More(len(all)-mostCategories)
}

// group is the resources that have one key.
type group[K comparable] struct {
	key   K
	count int
	bytes uint64
}

// sumBy groups the resources that have a key, the largest group first.
func sumBy[K comparable](resources []*Resource, keyOf func(*Resource) (K, bool)) (all []group[K], total uint64) {
	index := map[K]int{}
	for _, r := range resources {
		key, ok := keyOf(r)
		if !ok {
			continue
		}
		i, known := index[key]
		if !known {
			i, index[key] = len(all), len(all)
			all = append(all, group[K]{key: key})
		}
		all[i].count, all[i].bytes, total = all[i].count+1, all[i].bytes+r.Bytes, total+r.Bytes
	}
	return largestFirst(all, func(g group[K]) uint64 { return g.bytes }), total
}

// section is a titled table, or nothing if the table has only its heading.
func section(title, align string, rows [][]string) string {
	if len(rows) == 1 {
		return ""
	}
	return title + "\n" + text.Table("  ", align, rows)
}

func percent(part, whole uint64) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1)))
}

// largestFirst sorts a copy: a Snapshot that was read or built by hand may be in any order.
func largestFirst[T any](s []T, size func(T) uint64) []T {
	return slices.SortedStableFunc(slices.Values(s), func(a, b T) int { return cmp.Compare(size(b), size(a)) })
}
