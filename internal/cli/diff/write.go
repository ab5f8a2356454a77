package diff

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/report"
)

// How many rows of a list are written as text.
const mostGrown, mostShrunk = 15, 5

// WriteJSON writes all of it.
func (d *Diff) WriteJSON(w io.Writer) error { return text.WriteJSON(w, d) }

// WriteText writes a summary for people.
func (d *Diff) WriteText(w io.Writer) error {
	out := d.changesText()
	if len(d.NewLeaks) > 0 {
		var leaks strings.Builder
		if err := (&report.Snapshot{Leaks: d.NewLeaks}).WriteFindings(&leaks); err != nil {
			return err
		}
		out += "\nLines that leak more than before: " + strings.TrimPrefix(leaks.String(), "resmgr: ")
	}
	_, err := io.WriteString(w, out+conclusion(d.limit, d.exceededText(""), d.incomplete))
	return err
}

func (d *Diff) changesText() string {
	rows := [][]string{{"growth", "old", "new", "of"}}
	totals := d.totals()
	for _, c := range d.Used {
		if c.Name += " in use"; c.Growth != 0 {
			totals = append(totals, c)
		}
	}
	for _, c := range totals {
		rows = append(rows, []string{growth(c), bytesize.Format(c.Old), bytesize.Format(c.New), text.Escape(c.Name)})
	}
	return "Totals\n" + text.Table("  ", "rrrl", rows) + list("category", d.Categories) + list("name", d.Names) + list("line", d.Lines)
}

func (d *Diff) exceededText(lead string) string {
	var out strings.Builder
	for _, c := range d.Exceeded {
		fmt.Fprintf(&out, "GREW TOO MUCH: %s%s by %s, where %v is allowed\n", lead, text.Escape(c.Name), strings.TrimPrefix(growth(c), "+"), d.limit)
	}
	return out.String()
}

// conclusion says what came of the limit, if there is one. An incomplete sum proves nothing.
func conclusion(limit *Limit, exceeded string, incomplete bool) string {
	switch {
	case limit == nil:
		return ""
	case exceeded != "" || incomplete:
		return "\n" + exceeded
	}
	return fmt.Sprintf("\nNo total grew by more than %v.\n", limit)
}

// list has the rows that grew most, and then those that shrank most.
func list(by string, all []Change) string {
	if len(all) == 0 {
		return ""
	}
	shown := all
	if len(all) > mostGrown+mostShrunk {
		tail := slices.DeleteFunc(slices.Clone(all[len(all)-mostShrunk:]), func(c Change) bool { return c.Growth >= 0 })
		shown = slices.Concat(all[:mostGrown], tail)
	}
	rows := [][]string{{"growth", "old", "new", "count", by}}
	for _, c := range shown {
		rows = append(rows, []string{growth(c), bytesize.Format(c.Old), bytesize.Format(c.New), fmt.Sprintf("%+d", c.NewCount-c.OldCount), text.Name(c.Name)})
	}
	return "\nBy " + by + "\n" + text.Table("  ", "rrrrl", rows) + text.More(len(all)-len(shown))
}

func growth(c Change) string {
	size := "+" + bytesize.Format(c.New-c.Old)
	if c.New < c.Old {
		size = "-" + bytesize.Format(c.Old-c.New)
	}
	switch c.Old {
	case c.New:
		return "none"
	case 0:
		return size
	}
	return fmt.Sprintf("%s (%+.1f%%)", size, 100*float64(c.Growth)/float64(c.Old))
}
