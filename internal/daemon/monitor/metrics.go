package monitor

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/daemon/wire"
)

// exposition gathers samples by family, since Prometheus's text format keeps a family's together.
type exposition struct {
	order    []string
	families map[string]*bytes.Buffer
}

// add writes a sample. A name that ends in _total is a counter's.
func (e *exposition) add(name, help, labels string, value uint64) {
	family := e.families[name]
	if family == nil {
		family = new(bytes.Buffer)
		e.order, e.families[name] = append(e.order, name), family
		kind := "gauge"
		if strings.HasSuffix(name, "_total") {
			kind = "counter"
		}
		fmt.Fprintf(family, "# HELP resmgr_%s %s\n# TYPE resmgr_%[1]s %[3]s\n", name, help, kind)
	}
	fmt.Fprintf(family, "resmgr_%s%s %d\n", name, labels, value)
}

func (e *exposition) addKnown(name, help, labels string, value *uint64) {
	if value != nil {
		e.add(name, help, labels, *value)
	}
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// labels takes names and values in turn.
func labels(pairs ...string) string {
	var list []string
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, pairs[i]+`="`+labelEscaper.Replace(text.EscapeWhole(pairs[i+1]))+`"`)
	}
	return "{" + strings.Join(list, ",") + "}"
}

func (s *Status) writeMetrics(w io.Writer) error {
	e := &exposition{families: map[string]*bytes.Buffer{}}
	e.daemon(s.Status)
	for _, p := range s.Pools {
		l := labels("pool", p.Name)
		e.add("pool_capacity_bytes", "Size of the pool.", l, p.Capacity)
		e.add("pool_leased_bytes", "Sum of the pool's leases.", l, p.Leased)
		e.add("pool_used_bytes", "Memory that the pool's clients use.", l, p.Used)
		e.add("pool_awaited_bytes", "Memory kept for clients to rejoin after a restart.", l, p.Awaited)
		e.add("pool_clients", "Clients of the pool.", l, uint64(p.Clients))
	}
	for _, c := range s.Clients {
		e.client(c)
	}
	e.kernel(s)
	for _, name := range e.order {
		if _, err := e.families[name].WriteTo(w); err != nil {
			return err
		}
	}
	return nil
}

func (e *exposition) daemon(s *wire.Status) {
	n := s.Counters
	const exitsHelp = "Clients that have gone, by how they went. The resources of one that died count as held at death."
	e.add("start_time_seconds", "When the daemon started, in Unix time.", "", uint64(max(s.Started.Unix(), 0)))
	e.add("clients", "Clients of all pools.", "", uint64(len(s.Clients)))
	e.add("joins_total", "Clients that have joined.", "", n.Joins)
	e.add("exits_total", exitsHelp, labels("how", wire.Closed), n.Closed)
	e.add("exits_total", exitsHelp, labels("how", wire.Died), n.Died)
	e.add("exits_total", exitsHelp, labels("how", wire.Dropped), n.Dropped)
	e.add("requests_total", "Requests for more lease.", "", n.Requests)
	e.add("grants_total", "Times that a lease grew.", "", n.Grants)
	e.add("shrinks_total", "Times that a client was asked for memory.", "", n.Shrinks)
	e.add("granted_bytes_total", "Growth of leases.", "", n.GrantedBytes)
	e.add("reclaimed_bytes_total", "Shrinkage of leases.", "", n.ReclaimedBytes)
	e.add("reloads_total", "Reloads of the settings.", "", n.Reloads)
}

func (e *exposition) client(c wire.ClientStatus) {
	l := labels("pool", c.Pool, "name", c.Name, "pid", strconv.Itoa(c.PID), "id", strconv.FormatUint(c.ID, 10))
	e.add("client_lease_bytes", "Memory that the client may use.", l, c.Lease)
	e.add("client_used_bytes", "Memory that the client uses.", l, c.Used)
	e.add("client_target_bytes", "What the lease is on its way to.", l, c.Target)
	e.add("client_demand_bytes", "What the client would use if it could.", l, c.Demand)
	e.add("client_minimum_bytes", "The least that the client asked for.", l, c.Minimum)
	e.add("client_minimum_unmet", "1 if there is no room for the client's minimum.", l, flag(c.MinimumUnmet))
	e.add("client_stopped", "1 if the client does not answer.", l, flag(c.State == wire.Stopped))
	e.add("client_priority", "The client's priority.", l, uint64(max(c.Priority, 0)))
	e.add("client_resources", "The client's live resources.", l, uint64(max(c.Resources, 0)))
	e.add("client_frames_total", "Frames that the client has ended.", l, c.Frames)
}

func (e *exposition) kernel(s *Status) {
	for _, c := range s.DRM.Cards {
		l := labels("card", c.Name, "device", c.Device)
		e.addKnown("card_capacity_bytes", "The card's VRAM, from sysfs.", l, c.Total)
		e.addKnown("card_used_bytes", "VRAM that all programs use, from sysfs.", l, c.Used)
		e.addKnown("card_visible_capacity_bytes", "The part of VRAM that the CPU can map.", l, c.VisibleTotal)
		e.addKnown("card_visible_used_bytes", "Use of the part of VRAM that the CPU can map.", l, c.VisibleUsed)
	}
	for _, p := range s.DRM.Programs {
		for _, r := range p.Regions {
			l := labels("name", p.Name, "pid", strconv.Itoa(p.PID), "driver", p.Driver, "device", p.Device, "region", r.Name)
			e.addKnown("other_resident_bytes", "Memory of a program that is not a client. Shared buffers count in each program.", l, r.Resident)
			e.addKnown("other_allocated_bytes", "The program's buffers, with those that have no memory yet.", l, r.Total)
			e.addKnown("other_shared_bytes", "The program's buffers that are shared.", l, r.Shared)
		}
	}
	e.add("hidden_processes", "Processes whose descriptors the daemon may not see.", "", uint64(s.DRM.Hidden))
}

func flag(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
