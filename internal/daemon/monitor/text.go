package monitor

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/daemon/monitor/drm"
	"github.com/resmgr/resmgr/internal/daemon/wire"
)

// NoClients stands in place of the pools until there is one.
const NoClients = "No program has joined."

// WriteText writes each pool with its clients, and then Sections.
func (s *Status) WriteText(w io.Writer) error {
	var blocks []string
	for _, p := range s.Pools {
		rows := [][]string{{"pid", "priority", "lease", "used", "wants", "minimum", "state", "name"}}
		for _, c := range s.ClientsOf(p.Name) {
			rows = append(rows, []string{
				strconv.Itoa(c.PID), strconv.Itoa(c.Priority), bytesize.Format(c.Lease), bytesize.Format(c.Used),
				bytesize.Format(c.Demand), bytesize.Format(c.Minimum), State(c), text.Name(c.Name),
			})
		}
		block := text.Name(p.Name) + ": " + Summary(p) + "\n"
		if len(rows) > 1 {
			block += text.Table("  ", "rrrrrrll", rows)
		}
		blocks = append(blocks, block)
	}
	if len(blocks) == 0 {
		blocks = append(blocks, NoClients+"\n")
	}
	for _, section := range s.Sections() {
		blocks = append(blocks, section.Title+"\n"+section.Text())
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}

// Summary describes a pool in a line.
func Summary(p wire.PoolStatus) string {
	line := fmt.Sprintf("%s of %s leased to %s, %s used",
		bytesize.Format(p.Leased), bytesize.Format(p.Capacity), text.Count(p.Clients, "client"), bytesize.Format(p.Used))
	if p.Awaited > 0 {
		line += fmt.Sprintf(", %s kept for clients to rejoin", bytesize.Format(p.Awaited))
	}
	return line
}

// State is a client's state, and what else is amiss with it.
func State(c wire.ClientStatus) string {
	if c.MinimumUnmet {
		return text.Escape(c.State) + ", minimum unmet"
	}
	return text.Escape(c.State)
}

// Section is a table that every view shows alike. Its text is safe to print.
type Section struct {
	Title string
	Align string // as text.Table takes it
	Head  []string
	Rows  []Row
	Note  string
}

// Row is a line of a Section, and what is too long for a column of it.
type Row struct {
	Key     string // the same from one status to the next
	Cells   []string
	Details []string
}

// Text lays the section out for a terminal, without its title.
func (s Section) Text() string {
	cells := [][]string{s.Head}
	for _, row := range s.Rows {
		cells = append(cells, row.Cells)
	}
	lines := strings.SplitAfter(text.Table("  ", s.Align, cells), "\n")
	for i, row := range s.Rows {
		for _, detail := range row.Details {
			lines[i+1] += "    " + detail + "\n"
		}
	}
	if s.Note != "" {
		lines = append(lines, "  "+s.Note+"\n")
	}
	return strings.Join(lines, "")
}

// Sections returns those of the cards, the other programs and the exits that are not empty.
func (s *Status) Sections() (sections []Section) {
	for _, section := range []Section{cards(s.DRM), programs(s.DRM), exits(s.Departures)} {
		if len(section.Rows) > 0 {
			sections = append(sections, section)
		}
	}
	return sections
}

func cards(u drm.Usage) Section {
	s := Section{Title: "Cards, as the kernel counts them", Align: "llrrrr",
		Head: []string{"card", "device", "used", "total", "mappable used", "mappable total"}}
	for _, c := range u.Cards {
		s.Rows = append(s.Rows, Row{Key: text.Escape(c.Name), Cells: []string{
			text.Escape(c.Name), text.Escape(c.Device), known(c.Used), known(c.Total), known(c.VisibleUsed), known(c.VisibleTotal),
		}})
	}
	return s
}

func programs(u drm.Usage) Section {
	s := Section{Title: "Programs that are not clients", Align: "rllrrrl",
		Head: []string{"pid", "device", "region", "resident", "total", "shared", "name"}}
	for _, p := range u.Programs {
		row := func(r drm.Region) {
			s.Rows = append(s.Rows, Row{Key: text.Escape(fmt.Sprintf("%d %s %s", p.PID, p.Device, r.Name)), Cells: []string{
				strconv.Itoa(p.PID), text.Escape(strings.TrimSpace(p.Driver + " " + p.Device)), text.Escape(r.Name),
				known(r.Resident), known(r.Total), known(r.Shared), text.Name(p.Name),
			}})
		}
		for _, r := range p.Regions {
			// Drivers list every region that they have, and most are empty.
			if positive(r.Resident) || positive(r.Total) {
				row(r)
			}
		}
		if len(p.Regions) == 0 {
			row(drm.Region{Name: "?"})
		}
	}
	if u.Hidden > 0 {
		s.Note = fmt.Sprintf("This user may not look into %d of the machine's processes.", u.Hidden)
	}
	return s
}

func positive(size *uint64) bool { return size != nil && *size > 0 }

func known(size *uint64) string {
	if size == nil {
		return "?"
	}
	return bytesize.Format(*size)
}

func exits(departures []wire.Departure) Section {
	s := Section{Title: "Recent exits", Align: "lrlrll", Head: []string{"time", "pid", "how", "size", "resources", "name"}}
	for _, d := range departures {
		row := Row{Key: fmt.Sprint(d.Time.UnixNano(), d.PID), Cells: []string{
			d.Time.Local().Format(time.Stamp), strconv.Itoa(d.PID), text.Escape(d.How),
			bytesize.Format(d.LeakedBytes), strconv.Itoa(d.Leaks) + " " + d.Fate(), text.Name(d.Name),
		}}
		for _, detail := range []string{d.Reason, d.Report} {
			if detail != "" {
				row.Details = append(row.Details, text.Escape(detail))
			}
		}
		s.Rows = append(s.Rows, row)
	}
	return s
}
