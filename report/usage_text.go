package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
)

// timelineText divides the run into a few spans, each with its highest use and its transfers.
// Spans in a row with the same use and no transfers are shown as one.
func (s *Snapshot) timelineText() string {
	if len(s.Timeline) < 2 {
		return ""
	}
	rows := [][]string{{"to frame", "vram", "ram", "uploaded", "evicted"}}
	frameless := s.Timeline[len(s.Timeline)-1].Frame == 0
	if frameless {
		rows[0][0] = "to second"
	}
	var before Sample
	for span := range slices.Chunk(s.Timeline, (len(s.Timeline)+mostSamples-1)/mostSamples) {
		last := span[len(span)-1]
		for _, sample := range span {
			last.VRAM, last.RAM = max(last.VRAM, sample.VRAM), max(last.RAM, sample.RAM)
		}
		until := strconv.FormatUint(last.Frame, 10)
		if frameless {
			until = fmt.Sprintf("%.3f", float64(last.Micros)/1e6)
		}
		uploaded, evicted := last.Uploaded-min(before.Uploaded, last.Uploaded), last.Evicted-min(before.Evicted, last.Evicted)
		row := []string{until, bytesize.Format(last.VRAM), bytesize.Format(last.RAM), bytesize.Format(uploaded), bytesize.Format(evicted)}
		if above := rows[len(rows)-1]; uploaded == 0 && evicted == 0 && slices.Equal(above[1:], row[1:]) {
			above[0] = until
		} else {
			rows = append(rows, row)
		}
		before = last
	}
	for i, row := range rows {
		if !s.contentSeen() {
			rows[i] = row[:3]
		} else if s.Run != nil {
			rows[i] = row[:4]
		}
	}
	return section("Timeline", "rrrrr"[:len(rows[0])], rows)
}

// blockText lists the blocks that are less than half used, for which a budget pays all the same.
func (s *Snapshot) blockText() string {
	sparse := slices.DeleteFunc(slices.Clone(s.Blocks), func(b Block) bool { return b.Used >= b.Size/2 })
	if len(sparse) <= len(s.Heaps) { // each heap has one that is still filling
		return ""
	}
	rows := [][]string{{"block", "heap", "size", "used", "pool"}}
	for _, b := range largestFirst(sparse, func(b Block) uint64 { return b.Size - b.Used })[:min(len(sparse), mostBlocks)] {
		rows = append(rows, []string{fmt.Sprint(b.ID), strconv.Itoa(b.Heap), bytesize.Format(b.Size), percent(b.Used, b.Size), text.Escape(b.Pool)})
	}
	return section(fmt.Sprintf("Blocks less than half used (%d of %d)", len(sparse), len(s.Blocks)), "rrrrl", rows) + text.More(len(sparse)-mostBlocks)
}

// lineText sums the resources by the line that made them. Leaks, where there are any, have said that already.
func (s *Snapshot) lineText() string {
	if len(s.Leaks) > 0 {
		return ""
	}
	all, _ := sumBy(s.takingMemory(), func(r *Resource) (Frame, bool) {
		if r.Stack < 0 || r.Stack >= len(s.Stacks) || len(s.Stacks[r.Stack]) == 0 {
			return Frame{}, false
		}
		return s.Stacks[r.Stack][0], true
	})
	rows := [][]string{{"size", "resources", "created at"}}
	for _, l := range all[:min(len(all), mostLines)] {
		rows = append(rows, []string{bytesize.Format(l.bytes), strconv.Itoa(l.count), l.key.text()})
	}
	return section("Lines", "rrl", rows) + text.More(len(all)-mostLines)
}

func (f Frame) text() string { return text.Escape(text.Call(f.File, f.Line, f.Func)) }
