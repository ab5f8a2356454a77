package top

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/daemon/monitor"
	"github.com/resmgr/resmgr/internal/daemon/wire"
)

// The styles of a line, as parameters of the terminal's SGR sequence.
const (
	plain  = ""
	bold   = "1"
	faint  = "2"
	red    = "31"
	yellow = "33"
)

type line struct{ style, text string }

// view is all that the screen is drawn from.
type view struct {
	status        *monitor.Status // the last that was read, or nil
	err           error           // why the latest could not be
	restarted     bool            // status is from a later daemon than the first
	columns, rows int
	scroll        int
	color         bool
}

func (v *view) take(r reading) {
	if v.err = r.err; r.err != nil {
		return
	}
	if v.status != nil && !v.status.Started.Equal(r.status.Started) {
		v.restarted = true
	}
	v.status = r.status
}

// frame returns the screen's lines, and brings scroll within its range.
func (v *view) frame() []string {
	head := line{bold, "resmgr top: connecting"}
	switch {
	case v.err != nil:
		head = line{red, "resmgr top: retrying: " + text.Escape(v.err.Error())}
	case v.status != nil:
		head.text = fmt.Sprintf("resmgr top: daemon %d, %s", v.status.PID, text.Count(len(v.status.Clients), "client"))
	}
	body, room := v.body(), max(v.rows-2, 0)
	v.scroll = max(min(v.scroll, len(body)-room), 0)
	foot := line{faint, "q quits   █ used  ▒ leased  · rest of the pool"}
	if len(body) > room {
		foot.text += fmt.Sprintf("   ↑↓ %d-%d of %d", v.scroll+1, v.scroll+room, len(body))
	}
	lines := make([]line, room+2)
	copy(lines[1:], body[v.scroll:])
	lines[0], lines[room+1] = head, foot

	frame := make([]string, min(len(lines), v.rows))
	for i := range frame {
		frame[i] = clip(lines[i].text, v.columns)
		if v.color && lines[i].style != plain {
			frame[i] = "\x1b[" + lines[i].style + "m" + frame[i] + "\x1b[0m"
		}
	}
	return frame
}

func (v *view) body() (lines []line) {
	if v.status == nil {
		return nil
	}
	if v.err != nil {
		lines = append(lines, line{red, "These figures are old."})
	}
	if v.restarted {
		lines = append(lines, line{yellow, "The daemon restarted at " + v.status.Started.Local().Format(time.Stamp) + "."})
	}
	if len(v.status.Pools) == 0 {
		lines = append(lines, line{}, line{plain, monitor.NoClients})
	}
	for _, p := range v.status.Pools {
		lines = append(lines, line{}, line{bold, text.Name(p.Name)}, line{plain, "  " + monitor.Summary(p)},
			line{plain, "  " + bar(p.Used, p.Leased, p.Capacity, v.columns-4)})
		lines = append(lines, v.clients(p)...)
	}
	for _, section := range v.status.Sections() {
		lines = append(lines, line{}, line{bold, section.Title})
		style := faint
		for row := range strings.Lines(section.Text()) {
			// A report's path is of use only whole, so these lines fold.
			for row = strings.TrimSuffix(row, "\n"); row != ""; {
				part := clip(row, max(v.columns, 2))
				lines, row = append(lines, line{style, part}), row[len(part):]
			}
			style = plain
		}
	}
	return lines
}

func (v *view) clients(p wire.PoolStatus) (lines []line) {
	clients := v.status.ClientsOf(p.Name)
	if len(clients) == 0 {
		return nil
	}
	const others = 72 // the columns of all but the bar, with a short name
	rows := [][]string{{"pid", "pri", "used", "lease", "wants", "", "state", "name"}}
	styles, align := []string{faint}, "rrrrrlll"
	for _, c := range clients {
		name, style := text.Name(c.Name), plain
		switch {
		case c.State == wire.Stopped || c.MinimumUnmet:
			style = red
		case c.State == wire.Shrinking:
			style = yellow
		}
		if c.MinimumUnmet {
			name += " (minimum unmet)"
		}
		// Fixed widths keep the columns still as the figures change.
		size := func(n uint64) string { return fmt.Sprintf("%9s", bytesize.Format(n)) }
		rows = append(rows, []string{
			strconv.Itoa(c.PID), strconv.Itoa(c.Priority), size(c.Used), size(c.Lease), size(c.Demand),
			bar(c.Used, c.Lease, p.Capacity, (v.columns-others)*3/4+4), fmt.Sprintf("%-9s", text.Escape(c.State)), name,
		})
		styles = append(styles, style)
	}
	if v.columns < others+4 {
		for i, row := range rows {
			rows[i] = []string{row[1], row[2], row[3], row[6], row[7]}
		}
		align = "rrrll"
	}
	for row := range strings.Lines(text.Table("  ", align, rows)) {
		cells := rows[len(lines)]
		name := cells[len(cells)-1]
		figures := strings.TrimSuffix(strings.TrimSuffix(row, "\n"), strings.TrimRight(name, " "))
		lines = append(lines, line{styles[len(lines)], figures + keepEnd(name, v.columns-utf8.RuneCountInString(figures))})
	}
	return lines
}

func bar(used, lease, capacity uint64, cells int) string {
	cells = max(cells, 0)
	fill := func(n uint64) int { return int(math.Round(monitor.Fraction(n, capacity) * float64(cells))) }
	u := fill(used)
	l := max(fill(lease), u)
	return strings.Repeat("█", u) + strings.Repeat("▒", l-u) + strings.Repeat("·", cells-l)
}

// keepEnd shortens a name to some columns at its start, since names mostly differ at their ends.
func keepEnd(name string, columns int) string {
	if clip(name, columns) == name {
		return name
	}
	letters := []rune(name)
	slices.Reverse(letters)
	letters = []rune(clip(string(letters), columns-1))
	slices.Reverse(letters)
	return "…" + string(letters)
}

// clip returns as much of s as fits in some columns.
func clip(s string, columns int) string {
	for i, r := range s {
		columns--
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns--
		}
		if columns < 0 {
			return s[:i]
		}
	}
	return s
}
