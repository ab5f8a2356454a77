package check

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/report"
)

// Table is the verdicts of levels by profiles.
type Table struct {
	Schema   int      `json:"schema"`
	Fits     bool     `json:"fits"`
	Profiles []string `json:"profiles"`
	Levels   []row    `json:"levels"`
	// Faults are what verifying and validating found. They belong to no cell.
	Faults []string `json:"-"`

	opt    TableOptions
	stored bool // it was read from a file, so no error of the run has told why paths failed
}

// TableOptions says what a table tells besides its verdicts.
type TableOptions struct {
	Top    int     // how many of each cell's largest resources to list
	WarnAt float64 // the percentage of a limit from which to warn, or zero
	Strict bool    // an unread asset is an error
}

type row struct {
	Name       string    `json:"name"`
	Incomplete bool      `json:"incomplete"`
	Verdicts   []verdict `json:"verdicts"` // in the order of Profiles
}

// allLevels stands for the name of the one level that there is without Options.Each.
const allLevels = "(all)"

func (r *row) label() string { return text.Escape(cmp.Or(r.Name, allLevels)) }

type verdict struct {
	Profile  string               `json:"profile"`
	Fits     bool                 `json:"fits"`
	Headroom int64                `json:"headroom"` // of the tightest budget; negative if it is over
	Tightest string               `json:"tightest"`
	Sizes    *report.Sizes        `json:"sizes"`
	Budgets  []report.Budget      `json:"budgets"`
	Reserved []report.Reservation `json:"reserved"`
	Findings []report.Finding     `json:"findings"`
	Advice   []report.Advice      `json:"advice"`
	Files    []report.File        `json:"files"`
	Failed   []string             `json:"failed"`
	Unread   []report.Unread      `json:"unread"`
	// The rest is what a page or a comparison needs of the cell's report.
	Scenes     []report.Scene     `json:"scenes"`
	Device     report.Device      `json:"device"`
	Resources  []report.Resource  `json:"resources"`
	Duplicates []report.Duplicate `json:"duplicates"`
	Heaps      []report.Heap      `json:"heaps"`
	Blocks     []report.Block     `json:"blocks"`

	largest   []report.Resource
	nearLimit []string // a warning for each budget
}

// NewTable starts a table that has a row for each level, and no column.
func NewTable(levels []*Level, opt TableOptions) *Table {
	t := &Table{Schema: report.Schema, Fits: true, opt: opt}
	for _, l := range levels {
		t.Levels = append(t.Levels, row{Name: l.Name})
	}
	return t
}

// Add appends a profile's column: a report for each level.
func (t *Table) Add(column []*report.Snapshot) {
	t.Profiles = append(t.Profiles, column[0].Profile)
	for i, s := range column {
		v := verdict{
			Profile: s.Profile, Fits: s.Fits && !Incomplete(s), Sizes: s.Sizes, Budgets: s.Budgets,
			Reserved: append([]report.Reservation{}, s.Reserved...),
			Findings: append([]report.Finding{}, s.Findings...),
			Advice:   append([]report.Advice{}, s.Advice...),
			Files:    append([]report.File{}, s.Files...),
			Failed:   append([]string{}, s.Failed...),
			Unread:   append([]report.Unread{}, s.Unread...),
			Scenes:   append([]report.Scene{}, s.Scenes...),
			Device:   s.Device, Heaps: s.Heaps,
			Resources:  append([]report.Resource{}, s.Resources...),
			Duplicates: append([]report.Duplicate{}, s.Duplicates...),
			Blocks:     append([]report.Block{}, s.Blocks...),
		}
		t.Levels[i].Incomplete = t.Levels[i].Incomplete || Incomplete(s)
		v.Tightest, v.Headroom = tightest(s)
		v.largest, v.nearLimit = s.Resources[:min(len(s.Resources), t.opt.Top)], nearLimit(s.Budgets, t.opt.WarnAt)
		t.Levels[i].Verdicts, t.Fits = append(t.Levels[i].Verdicts, v), t.Fits && v.Fits
	}
}

// nearLimit tells of the budgets that are kept, but filled to a percentage or more.
func nearLimit(budgets []report.Budget, percent float64) (warnings []string) {
	for _, b := range budgets {
		if percent == 0 || b.Limit == 0 || b.Peak > b.Limit {
			continue
		}
		if filled := 100 * float64(b.Peak) / float64(b.Limit); filled >= percent {
			warnings = append(warnings, fmt.Sprintf("%s is at %.1f%% of its limit of %s", text.BudgetName(b.Name, b.Category), filled, bytesize.Format(b.Limit)))
		}
	}
	return warnings
}

// Warnings returns a line for each budget of each cell that has reached TableOptions.WarnAt.
func (t *Table) Warnings() (all []string) {
	for _, l := range t.Levels {
		for _, v := range l.Verdicts {
			for _, warning := range v.nearLimit {
				all = append(all, fmt.Sprintf("%s on %s: %s", l.label(), profileName(v.Profile), text.Escape(warning)))
			}
		}
	}
	return all
}

// tightest returns the budget that the level would pass first if all its assets grew alike.
func tightest(s *report.Snapshot) (name string, headroom int64) {
	var all uint64
	for _, r := range s.Resources {
		all += r.Bytes
	}
	least := math.Inf(1)
	for _, b := range s.Budgets {
		room, held := int64(min(b.Limit, math.MaxInt64))-int64(b.Peak), max(all, 1)
		if b.Category {
			held = b.Peak
		} else if b.Name == "ram" {
			held = 0
		}
		// A budget that holds none of the assets gives an infinity, and so counts only if it is over.
		if growth := float64(room) / float64(held); b.Limit != 0 && growth < least {
			least, name, headroom = growth, b.Name, room
		}
	}
	return name, headroom
}

// WriteJSON writes all of the table. Lists are never null.
func (t *Table) WriteJSON(w io.Writer) error { return text.WriteJSON(w, t) }

// WriteText writes the table, and below it what would make each failing cell fit.
func (t *Table) WriteText(w io.Writer) error {
	rows := [][]string{{"level"}}
	for _, p := range t.Profiles {
		rows[0] = append(rows[0], text.Escape(p))
	}
	var notes strings.Builder
	for _, l := range t.Levels {
		cells := []string{l.label()}
		for _, v := range l.Verdicts {
			cells = append(cells, v.cell())
			note := v.note()
			if t.stored {
				note = v.details()
			}
			if note != "" {
				fmt.Fprintf(&notes, "\n%s on %s\n%s", cells[0], profileName(v.Profile), note)
			}
		}
		rows = append(rows, cells)
	}
	_, err := io.WriteString(w, "Headroom in the tightest budget\n"+text.Table("  ", strings.Repeat("l", len(rows[0])), rows)+t.legend()+t.sizesText()+notes.String())
	return err
}

func (t *Table) legend() string {
	for _, l := range t.Levels {
		if slices.ContainsFunc(l.Verdicts, func(v verdict) bool { return v.computed() }) {
			return "  * includes sizes that are computed from how files ship\n"
		}
	}
	return ""
}

// sizesText says what each column rests on, which is the same for all of its levels.
func (t *Table) sizesText() string {
	var rows [][]string
	for _, v := range t.Levels[0].Verdicts {
		rows = append(rows, []string{text.Escape(v.Profile), text.Escape(v.Sizes.String())})
	}
	return "\nSizes\n" + text.Table("  ", "ll", rows)
}

func (v *verdict) named(kind report.FindingKind) (names []string) {
	for _, f := range v.Findings {
		if f.Kind == kind {
			names = append(names, f.Names...)
		}
	}
	return names
}

func (v *verdict) found(kind report.FindingKind) bool { return len(v.named(kind)) > 0 }

// refused reports whether what was counted does not fit.
func (v *verdict) refused() bool {
	return v.Headroom < 0 || v.found(report.Unsupported) || v.found(report.Unloadable)
}

func (v *verdict) computed() bool {
	return slices.ContainsFunc(v.Files, func(f report.File) bool { return f.Computed })
}

func (v *verdict) cell() string {
	word, sign, mark := "fits", "+", ""
	if v.computed() {
		mark = "*"
	}
	switch {
	case v.Headroom < 0:
		word, sign = "OVER", "-"
	case v.found(report.Unsupported):
		word = "UNSUPPORTED"
	case v.found(report.Unloadable):
		return "UNLOADABLE (fits at rest)" + mark
	case len(v.Failed) > 0:
		return "INCOMPLETE"
	case len(v.Unread) > 0:
		word = "INCOMPLETE"
	case v.found(report.LoadOrder):
		mark += " (if loaded in order)"
	case len(v.Sizes.WithinMargin) > 0:
		mark += " (within the margin)"
	}
	return fmt.Sprintf("%s %s%s %s%s", word, sign, bytesize.Format(uint64(max(v.Headroom, -v.Headroom))), text.Escape(v.Tightest), mark)
}

var loadingLeads = map[report.FindingKind]string{report.Unloadable: "It fits at rest, but cannot load", report.LoadOrder: "The order matters for"}

func (v *verdict) note() string {
	const mostNames = 3
	var out strings.Builder
	if names := v.named(report.Unsupported); len(names) > 0 {
		fmt.Fprintf(&out, "  The target cannot take %s\n", text.Names(names, mostNames))
	}
	for _, f := range v.Findings {
		if lead := loadingLeads[f.Kind]; lead != "" {
			fmt.Fprintf(&out, "  %s %s: %s\n", lead, text.Names(f.Names, mostNames), text.Escape(f.Detail))
		}
	}
	for _, u := range v.Unread {
		fmt.Fprintf(&out, "  Not read: %s (%s)\n", text.Escape(u.Path), u.Kind)
	}
	for _, a := range v.Advice {
		var names []string
		for _, c := range a.Changes {
			names = append(names, c.Name)
		}
		fmt.Fprintf(&out, "  %v (%s)\n", a, text.Names(names, mostNames))
		if a.Fits && a.Rules != "" {
			out.WriteString(escapedLines("    ", strings.Split(strings.TrimSuffix(a.Rules, "\n"), "\n")))
		}
	}
	if v.refused() && !slices.ContainsFunc(v.Advice, func(a report.Advice) bool { return a.Fits }) {
		out.WriteString("  No change of formats, sizes or geometry makes it fit\n")
	}
	if len(v.largest) > 0 {
		var rows [][]string
		for _, r := range v.largest {
			rows = append(rows, []string{bytesize.Format(r.Bytes), text.Name(r.Name)})
		}
		out.WriteString("  Largest resources\n" + text.Table("    ", "rl", rows))
	}
	if scenes := v.Scenes[:min(len(v.Scenes), len(v.largest))]; len(scenes) > 0 {
		var rows [][]string
		for _, s := range scenes {
			rows = append(rows, []string{bytesize.Format(s.Bytes), text.Name(s.Path)})
		}
		out.WriteString("  Largest scenes, each with what it shares\n" + text.Table("    ", "rl", rows))
	}
	return out.String()
}
