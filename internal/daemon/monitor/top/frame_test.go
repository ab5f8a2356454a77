package top

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/daemon/monitor"
	"github.com/resmgr/resmgr/internal/daemon/monitor/drm"
	"github.com/resmgr/resmgr/internal/daemon/wire"
)

func sample() *monitor.Status {
	return &monitor.Status{
		Status: &wire.Status{
			Pools: []wire.PoolStatus{{Name: "gpu", Capacity: 100, Leased: 80, Used: 30, Clients: 2}},
			Clients: []wire.ClientStatus{
				{Name: "a\x1b[2J\n", Pool: "gpu", State: wire.Running, Lease: 60, Used: 20},
				{Name: "編集編集編集編集編集編集編集", Pool: "gpu", State: wire.Stopped, Lease: 20, Used: 10},
			},
			Departures: []wire.Departure{{Name: "baker", How: wire.Died, Report: "/" + strings.Repeat("folder/", 20) + "baker.json"}},
		},
		DRM: drm.Usage{Programs: []drm.Program{{Name: "browser", Regions: []drm.Region{{Name: "vram", Resident: new(uint64(5))}}}}},
	}
}

func TestFrame(t *testing.T) {
	v := view{status: sample(), columns: 80, rows: 24}
	got := strings.Join(v.frame(), "")
	for _, want := range []string{`██▒▒▒▒····  running    a\x1b[2J\n`, "█▒········  stopped", "browser", "died", "0 held at death", v.status.Departures[0].Report} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, strings.Join(v.frame(), "\n"))
		}
	}
	if strings.ContainsAny(got, "\x1b\n") {
		t.Errorf("a control character without colour: %q", got)
	}
	v.columns = 50
	if got := strings.Join(v.frame(), "\n"); !strings.Contains(got, `60 B  running    a\x1b[2J\n`) {
		t.Errorf("a narrow screen loses the names:\n%s", got)
	}
	v.err, v.color = errors.New("no daemon"), true
	if got := v.frame(); got[0] != "\x1b[31mresmgr top: retrying: no daemon\x1b[0m" || !strings.Contains(got[1], "old") {
		t.Errorf("without a daemon: %q", got)
	}
}

func TestLongNamesKeepTheirEnds(t *testing.T) {
	v := view{status: sample(), columns: 50, rows: 24}
	v.status.Clients[0].Name = "tools/bake-lightmaps --shard 17"
	got := strings.Join(v.frame(), "\n")
	for _, want := range []string{"running    …-shard 17\n", "stopped    …編集編集\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestARestartIsTold(t *testing.T) {
	v, later := view{columns: 80, rows: 24}, sample()
	later.Started = time.Now()
	for i, r := range []reading{{status: sample()}, {err: errors.New("no daemon")}, {status: sample()}, {status: later}} {
		v.take(r)
		if told := strings.Contains(v.frame()[1], "restarted"); told != (r.status == later) {
			t.Errorf("after reading %d: %q", i, v.frame()[1])
		}
	}
}

func TestFramesFitAnySize(t *testing.T) {
	for _, columns := range []int{1, 2, 5, 40, 75, 300} {
		for _, rows := range []int{1, 2, 3, 60} {
			frame := (&view{status: sample(), columns: columns, rows: rows, scroll: 7}).frame()
			if len(frame) != rows {
				t.Errorf("%d lines for %d rows", len(frame), rows)
			}
			for _, line := range frame {
				if wide := strings.Count(line, "編") + strings.Count(line, "集"); len([]rune(line))+wide > columns {
					t.Errorf("%q is wider than %d", line, columns)
				}
			}
		}
	}
}

func TestKeys(t *testing.T) {
	v := view{status: sample(), columns: 200, rows: 7}
	for _, c := range []struct {
		typed  string
		scroll int
	}{{"k", 0}, {"j\x1b[Bj", 3}, {"\x1b[A", 2}, {"\x1b[6~", 7}, {"G", len(v.body()) - 5}, {"g", 0}} {
		quit := v.press(c.typed)
		if v.frame(); quit || v.scroll != c.scroll {
			t.Errorf("%q: quit %v at line %d, want line %d", c.typed, quit, v.scroll, c.scroll)
		}
	}
	if !v.press("q") || !v.press("\x03") {
		t.Error("q and Ctrl-C must quit")
	}
}
