package daemon

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/resmgr/resmgr/internal/base/whole"
	"github.com/resmgr/resmgr/internal/daemon/wire"
)

const (
	maxDepartures  = 32
	maxReportBytes = 256 << 20
)

var (
	unsafeInName = regexp.MustCompile(`[^\w.-]+`)
	// Only files that are named as reports are ever removed. The names sort by time.
	reportName = regexp.MustCompile(`^\d{8}T\d{6}\.\d{6}Z-.*-\d+\.json$`)
)

// depart counts a session that has ended for good, and has its report written. It needs the lock.
func (d *Daemon) depart(s *session, how, reason string) {
	switch how {
	case wire.Closed:
		d.counters.Closed++
	case wire.Died:
		d.counters.Died++
	default:
		d.counters.Dropped++
	}
	if s.history.full && reason == "" {
		reason = "its report ends where its trace outgrew the daemon's bounds"
	}
	left := wire.Departure{Name: s.member.hello.Name, PID: s.member.shownPID(), Pool: s.member.pool.name, Time: time.Now(), How: how, Reason: clip(reason)}
	dir, most := d.config.ReportDir, d.config.MaxReports
	d.working.Go(func() {
		d.saving.Lock()
		defer d.saving.Unlock()
		if err := s.history.save(dir, &left); err != nil {
			d.log.Error("cannot keep a report", "name", left.Name, "pid", left.PID, "error", err)
		}
		removed := prune(dir, most)
		countKey := "leaks"
		if fate := left.Fate(); fate != wire.Leaked {
			countKey = strings.ReplaceAll(fate, " ", "_")
		}
		d.log.Info("left", "name", left.Name, "pid", left.PID, "how", how, "reason", left.Reason, countKey, left.Leaks, "report", left.Report)
		d.mu.Lock()
		defer d.mu.Unlock()
		d.departures = slices.Insert(d.departures[:min(len(d.departures), maxDepartures-1)], 0, left)
		for i := range d.departures {
			if slices.Contains(removed, d.departures[i].Report) {
				d.departures[i].Report = ""
			}
		}
	})
}

// save writes the report, and fills in what a departure says of it.
func (h *history) save(dir string, left *wire.Departure) (err error) {
	defer func() { // as in session.run
		if r := recover(); r != nil {
			err = fmt.Errorf("its trace cannot be described: %v", r)
		}
	}()
	if h.broken {
		return nil
	}
	snapshot := h.fold.Snapshot(true)
	for _, l := range snapshot.Leaks {
		left.Leaks, left.LeakedBytes = left.Leaks+l.Count, left.LeakedBytes+l.Bytes-min(l.Within, l.Bytes)
	}
	if left.How == wire.Dropped && left.Leaks == 0 {
		return nil // so that a faulty client does not push out the reports of others
	}
	name := unsafeInName.ReplaceAllString(left.Name, "_")
	path := filepath.Join(dir, fmt.Sprintf("%s-%.64s-%d.json", left.Time.UTC().Format("20060102T150405.000000Z"), name, left.PID))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err = whole.Write(path, 0o600, snapshot.WriteJSON); err == nil {
		left.Report = path
	}
	return err
}

// prune removes the oldest reports beyond the bounds, never the newest, and returns their paths.
func prune(dir string, most int) (removed []string) {
	entries, _ := os.ReadDir(dir) // without the folder there is nothing to remove
	count, bytes := 0, int64(0)
	for _, e := range slices.Backward(entries) {
		info, err := e.Info()
		if err != nil || !reportName.MatchString(e.Name()) {
			continue
		}
		count, bytes = count+1, bytes+info.Size()
		if path := filepath.Join(dir, e.Name()); (count > most || count > 1 && bytes > maxReportBytes) && os.Remove(path) == nil {
			removed = append(removed, path)
		}
	}
	return removed
}
