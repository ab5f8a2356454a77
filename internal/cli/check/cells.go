package check

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	page "github.com/resmgr/resmgr/internal/record/html"
	"github.com/resmgr/resmgr/report"
)

// ReadTable reads what Table.WriteJSON wrote, and refuses a table that is damaged or of a newer schema.
func ReadTable(data []byte) (*Table, error) {
	var version struct{ Schema int }
	if json.Unmarshal(data, &version) == nil && version.Schema > report.Schema {
		return nil, fmt.Errorf("the table has schema %d, and this resmgr reads up to %d: use a newer resmgr", version.Schema, report.Schema)
	}
	t := &Table{stored: true}
	if err := json.Unmarshal(data, t); err != nil {
		return nil, fmt.Errorf("the table is damaged: %w", err)
	}
	if len(t.Levels) == 0 || len(t.Profiles) == 0 {
		return nil, errors.New("the table is damaged: it has no level or no profile")
	}
	for _, l := range t.Levels {
		if len(l.Verdicts) != len(t.Profiles) || slices.ContainsFunc(l.Verdicts, func(v verdict) bool { return v.Sizes == nil }) {
			return nil, fmt.Errorf("the table is damaged: level %q lacks a whole verdict for each profile", l.Name)
		}
	}
	return t, nil
}

// Cell is one level under one profile.
type Cell struct {
	Level, Profile string
	Verdict        string // as the text table has it
	// Report has nil for Resources if the table is from a resmgr that did not write them.
	Report *report.Snapshot
}

// Cells returns the table's cells, row by row.
func (t *Table) Cells() (all []Cell) {
	for _, l := range t.Levels {
		for _, v := range l.Verdicts {
			all = append(all, Cell{cmp.Or(l.Name, allLevels), v.Profile, v.cell(), &report.Snapshot{
				Schema: t.Schema, Device: v.Device, Profile: v.Profile, Fits: !v.refused(), Sizes: v.Sizes, Budgets: v.Budgets, Reserved: v.Reserved,
				Heaps: v.Heaps, Blocks: v.Blocks, Resources: v.Resources, Duplicates: v.Duplicates, Findings: v.Findings,
				Advice: v.Advice, Files: v.Files, Scenes: v.Scenes, Failed: v.Failed, Unread: v.Unread,
			}})
		}
	}
	return all
}

// WriteHTML writes a page with the table, and below it the report of the cell that is chosen.
func (t *Table) WriteHTML(w io.Writer) error {
	var cells []page.Cell
	for _, c := range t.Cells() {
		cells = append(cells, page.Cell(c))
	}
	return page.WriteTable(w, slices.Collect(slices.Chunk(cells, len(t.Profiles))))
}
