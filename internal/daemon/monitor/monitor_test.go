package monitor

import (
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/resmgr/resmgr/internal/daemon/wire"
	page "github.com/resmgr/resmgr/internal/record/html"
)

const (
	oddName     = "<img src=x>\"\\\n\x1b[2J\u202e\xff"
	oddNameText = `<img src=x>"\\n\x1b[2J\u202e\xff`
)

func fakeRoot() fstest.MapFS {
	root := fstest.MapFS{"sys/class/drm/card0/device/mem_info_vram_total": {Data: []byte("8589934592\n")}}
	for pid, name := range map[string]string{"7": "joined-game", "8": oddName} {
		root["proc/"+pid+"/comm"] = &fstest.MapFile{Data: []byte(name + "\n")}
		root["proc/"+pid+"/fd/3"] = &fstest.MapFile{Data: []byte("/dev/dri/renderD128"), Mode: fs.ModeSymlink}
		root["proc/"+pid+"/fdinfo/3"] = &fstest.MapFile{Data: []byte("drm-driver: amdgpu\ndrm-client-id: " + pid + "\ndrm-memory-vram: 3 MiB\ndrm-memory-gtt: 0\n")}
	}
	return root
}

func sample() *Status {
	return (&Kernel{Root: fakeRoot()}).Extend(&wire.Status{
		Capacity: 400,
		Pools:    []wire.PoolStatus{{Name: "gpu", Capacity: 400, Leased: 300, Used: 150, Awaited: 9, Clients: 2}, {Name: oddName}},
		Clients: []wire.ClientStatus{
			{ID: 1, Name: oddName, PID: 7, Pool: "gpu", State: wire.Running, Priority: 2, Lease: 200, Used: 100, Demand: 500},
			{ID: 2, Name: oddName, PID: 7, Pool: "gpu", State: wire.Stopped, Priority: 1, Lease: 100, Used: 50, Minimum: 900, MinimumUnmet: true},
		},
		Departures: []wire.Departure{{Name: oddName, How: wire.Dropped, Reason: oddName, Leaks: 4, Report: "/r/1.json"}},
		Counters:   wire.Counters{Dropped: 1},
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
	for _, unwanted := range []string{"\x1b", "\u202e", "\xff", "joined-game"} {
		if strings.Contains(got, unwanted) {
			t.Errorf("%q is in:\n%s", unwanted, got)
		}
	}
}

func serve(t *testing.T, addr string, names ...string) *Server {
	t.Helper()
	return listen(t, addr, sample, names...)
}

func listen(t testing.TB, addr string, status func() *Status, names ...string) *Server {
	t.Helper()
	s, err := Listen(addr, names, slog.New(slog.DiscardHandler))
	must(t, err)
	done := make(chan error)
	go func() { done <- s.Serve(status) }()
	t.Cleanup(func() { s.Close(); must(t, <-done) })
	return s
}

func request(t *testing.T, method, url, host string) (int, string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	must(t, err)
	req.Host = host
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	must(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	must(t, err)
	return resp.StatusCode, string(body)
}

func TestText(t *testing.T) {
	var b strings.Builder
	must(t, sample().WriteText(&b))
	expect(t, strings.Join(strings.Fields(b.String()), " "),
		"gpu: 300 B of 400 B leased to 2 clients, 150 B used, 9 B kept",
		"7 2 200 B 100 B 500 B 0 B running "+oddNameText, "900 B stopped, minimum unmet",
		"card0 ? 8.0 GiB", "shared name 8 amdgpu vram 3.0 MiB ? ? "+oddNameText+" Recent", "dropped 0 B 4 held when dropped", "/r/1.json")
}

func TestJSON(t *testing.T) {
	_, body := request(t, "GET", serve(t, "0").URL()+"status", "")
	var got Status
	must(t, json.Unmarshal([]byte(body), &got))
	if got.Capacity != 400 || got.Clients[0].Lease != 200 || len(got.DRM.Programs) != 1 || got.DRM.Programs[0].PID != 8 {
		t.Errorf("got %s", body)
	}
}

func TestPage(t *testing.T) {
	_, body := request(t, "GET", serve(t, "0").URL(), "")
	expect(t, body, "&lt;img src=x&gt;", `class="lease" width="50.00%"`, "stopped, minimum unmet", "3.0 MiB", "/r/1.json", "</html>")
	if strings.Contains(body, "<img") || strings.Contains(body, "://") {
		t.Errorf("the page has a name as markup, or refers to another site:\n%s", body)
	}
	for _, tag := range []string{"style", "script"} {
		_, rest, _ := strings.Cut(body, "<"+tag+">")
		if source, _, _ := strings.Cut(rest, "</"+tag+">"); !strings.Contains(pagePolicy, tag+"-src '"+page.Digest(source)+"'") {
			t.Errorf("the policy forbids the page's own %s", tag)
		}
	}
	if page.Digest(strings.ReplaceAll(pageJS, "\n", "\r\n")) != page.Digest(pageJS) {
		t.Error("the policy of a checkout with Windows line ends would forbid the script")
	}
}

func TestMetrics(t *testing.T) {
	_, body := request(t, "GET", serve(t, "0").URL()+"metrics", "")
	expect(t, body, `resmgr_pool_leased_bytes{pool="gpu"} 300`, `resmgr_exits_total{how="dropped"} 1`, "# TYPE resmgr_exits_total counter",
		`resmgr_card_capacity_bytes{card="card0",device=""} 8589934592`, `region="vram"} 3145728`)
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(body))
	must(t, err)
	for name, want := range map[string][2]float64{"lease_bytes": {200, 100}, "used_bytes": {100, 50}, "stopped": {0, 1}, "priority": {2, 1}} {
		m := families["resmgr_client_"+name].GetMetric()
		if got := [2]float64{m[0].GetGauge().GetValue(), m[1].GetGauge().GetValue()}; got != want || m[0].GetLabel()[1].GetValue() != oddNameText {
			t.Errorf("%s: got %v, want %v and the name as text", name, m, want)
		}
	}
	if families["resmgr_card_used_bytes"] != nil || families["resmgr_other_allocated_bytes"] != nil {
		t.Error("a size that the kernel does not give has a sample")
	}
	seen := map[string]bool{}
	for line := range strings.Lines(body) {
		series := line[:strings.LastIndex(line, " ")]
		if seen[series] {
			t.Errorf("%s stands twice", series)
		}
		seen[series] = true
	}
	// Debian's promtool comes only with a service, so it is used where it happens to be.
	if promtool, err := exec.LookPath("promtool"); err == nil {
		cmd := exec.CommandContext(t.Context(), promtool, "check", "metrics")
		cmd.Stdin = bytes.NewBufferString(body)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("promtool: %v\n%s", err, out)
		}
	}
}

func TestGuards(t *testing.T) {
	s := serve(t, ":0", "Rig.test")
	for _, c := range []struct {
		method, path, host string
		want               int
	}{
		{"GET", "", "localhost:80", 200}, {"GET", "", "[::1]:80", 200}, {"GET", "metrics", "rig.test.", 200},
		{"GET", "", "other.test", 403}, {"GET", "metrics", "localhost.other.test", 403}, {"GET", "status", "192.0.2.1", 403},
		{"POST", "", "", 405}, {"DELETE", "metrics", "", 405}, {"GET", "r/1.json", "", 404},
	} {
		if got, body := request(t, c.method, s.URL()+c.path, c.host); got != c.want || got != 200 && strings.Contains(body, "gpu") {
			t.Errorf("%+v: got %d, %s", c, got, body)
		}
	}
}

func TestAddresses(t *testing.T) {
	for _, addr := range []string{"0", ":0"} {
		if s := serve(t, addr); !s.Loopback() {
			t.Errorf("%q binds %s", addr, s.URL())
		}
	}
	for _, addr := range []string{"localhost", ":", "1:2:3", "99999", "127.0.0.1:http"} {
		if s, err := Listen(addr, nil, slog.New(slog.DiscardHandler)); err == nil {
			s.Close()
			t.Errorf("%q is taken for an address", addr)
		}
	}
}

func TestAProgramThatLeavesTheDaemonIsCountedAtOnce(t *testing.T) {
	k := &Kernel{Root: fakeRoot()}
	joined := k.Extend(&wire.Status{Clients: []wire.ClientStatus{{PID: 7}}})
	if left := k.Extend(&wire.Status{}); len(joined.DRM.Programs) != 1 || len(left.DRM.Programs) != 2 {
		t.Errorf("got %+v, and then %+v", joined.DRM, left.DRM)
	}
}

// countingRoot counts how often each file is opened.
type countingRoot struct {
	fs.FS
	opens map[string]int
}

func (r countingRoot) Open(name string) (fs.File, error) {
	r.opens[name]++
	return r.FS.Open(name)
}

func TestAProcessOfManyClientsIsReadOnce(t *testing.T) {
	root := countingRoot{fakeRoot(), map[string]int{}}
	k, s := &Kernel{Root: root}, &wire.Status{}
	for range 100 {
		s.Clients = append(s.Clients, wire.ClientStatus{PID: 7}, wire.ClientStatus{PID: 8})
	}
	if k.Extend(s); root.opens["proc/7/fd"] != 1 {
		t.Errorf("its descriptors were listed %d times", root.opens["proc/7/fd"])
	}
}
