package diff

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/cli/check"
)

// Table is what differs between two tables of levels by profiles. Its lists are never nil.
type Table struct {
	Schema int `json:"schema"`
	// Cells are those that both tables have, in the new one's order.
	Cells []Cell `json:"cells"`
	// Added and Removed are in one table alone, so no limit applies to them.
	Added   []Cell `json:"added"`
	Removed []Cell `json:"removed"`
}

// Cell is one level under one profile, with its verdicts as the table of check words them.
type Cell struct {
	Level      string `json:"level"`
	Profile    string `json:"profile"`
	OldVerdict string `json:"old_verdict"`
	NewVerdict string `json:"new_verdict"`
	Diff       *Diff  `json:"diff,omitempty"`
}

func (c *Cell) label() string { return text.Escape(c.Level + " on " + c.Profile) }

// CompareTables pairs cells by the names of their level and profile. It is an error if none has a partner.
func CompareTables(before, after []check.Cell) (*Table, error) {
	t := &Table{Schema: 1, Added: []Cell{}, Removed: []Cell{}}
	unpaired := slices.Clone(before)
	for _, now := range after {
		c := Cell{Level: now.Level, Profile: now.Profile, NewVerdict: now.Verdict}
		i := slices.IndexFunc(unpaired, func(was check.Cell) bool { return was.Level == now.Level && was.Profile == now.Profile })
		if i < 0 {
			t.Added = append(t.Added, c)
			continue
		}
		c.OldVerdict, c.Diff = unpaired[i].Verdict, compareCells(unpaired[i], now)
		t.Cells, unpaired = append(t.Cells, c), slices.Delete(unpaired, i, i+1)
	}
	for _, was := range unpaired {
		t.Removed = append(t.Removed, Cell{Level: was.Level, Profile: was.Profile, OldVerdict: was.Verdict})
	}
	if len(t.Cells) == 0 {
		return nil, errors.New("the tables have no level and profile in common; run both checks from the same folder, with the same paths and profiles")
	}
	return t, nil
}

func compareCells(was, now check.Cell) *Diff {
	before, after := *was.Report, *now.Report
	if before.Resources != nil && after.Resources != nil {
		return Compare(&before, &after)
	}
	before.Resources, after.Resources, before.Device = nil, nil, after.Device
	d := Compare(&before, &after)
	d.Caveats = append(d.Caveats, "a table is from an older resmgr and lists no resources, so only budgets are compared")
	return d
}

// Judge applies the limit to each cell on its own, and reports whether any grew by more.
func (t *Table) Judge(l Limit) (exceeded bool) {
	for _, c := range t.Cells {
		c.Diff.Judge(l)
		exceeded = exceeded || len(c.Diff.Exceeded) > 0
	}
	return exceeded
}

// Caveats returns the reasons why the tables may not be comparable.
func (t *Table) Caveats() (all []string) {
	for _, c := range t.Cells {
		for _, caveat := range c.Diff.Caveats {
			all = append(all, c.label()+": "+caveat)
		}
	}
	for _, c := range t.Added {
		all = append(all, c.label()+" is not in the old table, so it is compared with nothing")
	}
	return all
}

// WriteJSON writes all of it.
func (t *Table) WriteJSON(w io.Writer) error { return text.WriteJSON(w, t) }

// WriteText writes a row for each cell, and then the details of those that changed.
func (t *Table) WriteText(w io.Writer) error {
	var details, verdicts strings.Builder
	rows := [][]string{{"level", "profile", "resources", "old", "new"}}
	for _, c := range t.Cells {
		d := c.Diff
		rows = append(rows, []string{text.Escape(c.Level), text.Escape(c.Profile), growth(d.Resources), c.OldVerdict, c.NewVerdict})
		if len(d.Names) > 0 || slices.ContainsFunc(d.Peaks, func(c Change) bool { return c.Growth != 0 }) {
			fmt.Fprintf(&details, "\n%s\n", c.label())
			for line := range strings.Lines(d.changesText()) {
				details.WriteString(strings.TrimRight("  "+line, " \n") + "\n")
			}
		}
		verdicts.WriteString(d.exceededText(c.label() + ": "))
	}
	for _, c := range t.Added {
		rows = append(rows, []string{text.Escape(c.Level), text.Escape(c.Profile), "added", "-", c.NewVerdict})
	}
	for _, c := range t.Removed {
		rows = append(rows, []string{text.Escape(c.Level), text.Escape(c.Profile), "removed", c.OldVerdict, "-"})
	}
	incomplete := slices.ContainsFunc(t.Cells, func(c Cell) bool { return c.Diff.incomplete })
	_, err := io.WriteString(w, "Levels by profiles\n"+text.Table("  ", "llrll", rows)+details.String()+conclusion(t.Cells[0].Diff.limit, verdicts.String(), incomplete))
	return err
}
