//go:build !race

package monitor

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/resmgr/resmgr/internal/daemon/wire"
	"github.com/resmgr/resmgr/internal/dev/browser"
)

const (
	mib      = 1 << 20
	patience = 30 * time.Second
	longName = "studio/projects/expedition/build/linux-x64/release/tools/bake-lightmaps --shard "

	focusedText = `document.activeElement.textContent`
	linkText    = `link.textContent`
	toSearch    = "/" + kb.Backspace // chromedp types a letter even if the page has taken its key
)

// texts is a script for the text of all that is shown of what matches, with single spaces.
func texts(selector string) string {
	return fmt.Sprintf(`Array.from(document.querySelectorAll(%q)).filter(e => e.checkVisibility())
		.map(e => e.innerText.trim().replace(/\s+/g, " ")).join("|")`, selector)
}

// await waits for the page's own refreshes to give an expression a value.
func await(t *testing.T, b browser.Tab, expression, want string) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		got := b.Eval("String(" + expression + ")")
		if got == want {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s is %q, want %q", expression, got, want)
		}
	}
}

// madeUp is a status that a test changes while the page shows it.
type madeUp struct {
	mu     sync.Mutex // holding it makes the daemon hang
	status wire.Status
	kernel Kernel
}

// crowd has n clients. Client i uses i MiB.
func crowd(n int) *madeUp {
	m := &madeUp{kernel: Kernel{Root: drmFiles()}, status: wire.Status{
		Started: time.Unix(1e9, 0), Pools: []wire.PoolStatus{{Name: "gpu", Capacity: 2048 * mib, Clients: n}},
		Departures: []wire.Departure{{Name: longName + "0", PID: 999999, How: wire.Died, Leaks: 80, Report: "/" + strings.Repeat("folder/", 20) + "0.json"}},
	}}
	for i := 1; i <= n; i++ {
		m.status.Clients = append(m.status.Clients, wire.ClientStatus{
			ID: uint64(i), Name: fmt.Sprint(longName, i), PID: 4000000 + i, Pool: "gpu", State: wire.Running, Used: uint64(i) * mib, Lease: 1023 * mib,
		})
	}
	return m
}

// read gives a copy, in which each client that draws has drawn another frame. Priority 0 draws none.
func (m *madeUp) read() *Status {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, c := range m.status.Clients {
		m.status.Clients[i].Frames += uint64(c.Priority)
	}
	s := m.status
	s.Clients = slices.Clone(s.Clients)
	return m.kernel.Extend(&s)
}

func (m *madeUp) change(f func(*wire.Status)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f(&m.status)
}

func (m *madeUp) show(t *testing.T, tab browser.Tab) (browser.Tab, *Server) {
	b, s := tab.In(t), listen(t, "0", m.read)
	b.Do(chromedp.Navigate(s.URL()))
	return b, s
}

// drmFiles has two cards, and programs of two drivers.
func drmFiles() fstest.MapFS {
	root := fstest.MapFS{}
	for name, content := range map[string]string{
		"card0/device/mem_info_vram_total": "8589934592", "card0/device/mem_info_vram_used": "3221225472",
		"card0/device/mem_info_vis_vram_total": "268435456", "card0/device/mem_info_vis_vram_used": "16777216",
		"card1/device/mem_info_vram_total": "536870912",
	} {
		root["sys/class/drm/"+name] = &fstest.MapFile{Data: []byte(content + "\n")}
	}
	for pid, p := range map[string]struct{ name, fdinfo string }{
		"3141592": {"firefox", "drm-driver: amdgpu\ndrm-pdev: 0000:03:00.0\ndrm-total-vram: 600 MiB\ndrm-resident-vram: 512 MiB\ndrm-shared-vram: 128 MiB\ndrm-total-gtt: 2 MiB\n"},
		"8":       {oddName, "drm-driver: i915\ndrm-pdev: 0000:00:02.0\ndrm-total-system0: 64 MiB\n"},
	} {
		root["proc/"+pid+"/comm"] = &fstest.MapFile{Data: []byte(p.name + "\n")}
		root["proc/"+pid+"/fd/3"] = &fstest.MapFile{Data: []byte("/dev/dri/renderD128"), Mode: fs.ModeSymlink}
		root["proc/"+pid+"/fdinfo/3"] = &fstest.MapFile{Data: []byte(p.fdinfo)}
	}
	return root
}

func TestPageInBrowser(t *testing.T) {
	tab := browser.Open(t)
	for _, c := range []struct {
		name string
		test func(*testing.T, browser.Tab)
	}{
		{"cards and other programs", testKernelSections},
		{"names stay text", testNamesStayText},
		{"640 pixels", testNarrowWindow},
		{"a refresh keeps the user's place", testRefresh},
		{"old figures and a restart", testOldFigures},
		{"1,000 clients by keyboard", testCrowd},
		{"a real daemon", testRealDaemon},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(t, tab) })
	}
}

func testKernelSections(t *testing.T, tab browser.Tab) {
	b, _ := crowd(1).show(t, tab)
	b.Is(texts("[data-key^=Cards] tbody"), "card0 3.0 GiB 8.0 GiB 16.0 MiB 256.0 MiB|card1 ? 512.0 MiB ? ?")
	const programs = "[data-key^=Programs] tbody"
	other := "8 i915 0000:00:02.0 system0 ? 64.0 MiB ? " + oddNameText
	b.Is(texts(programs), "3141592 amdgpu 0000:03:00.0 gtt ? 2.0 MiB ? firefox|3141592 amdgpu 0000:03:00.0 vram 512.0 MiB 600.0 MiB 128.0 MiB firefox|"+other)
	b.Press("", toSearch+"I915")
	b.Is(texts(programs), other)
}

func testNamesStayText(t *testing.T, tab browser.Tab) {
	m := crowd(0)
	b, _ := m.show(t, tab)
	m.change(func(s *wire.Status) {
		s.Pools = []wire.PoolStatus{{Name: oddName}}
		s.Clients = []wire.ClientStatus{{Name: oddName, Pool: oddName}}
		s.Departures = []wire.Departure{{Name: oddName, Reason: oddName}}
	})
	await(t, b, texts(".name"), oddNameText)
	for _, selector := range []string{"h2", "[data-key^=Recent] td:last-child", ".detail"} {
		b.Want(selector, oddNameText)
	}
	b.Is(`document.images.length`, "0")
}

func testNarrowWindow(t *testing.T, tab browser.Tab) {
	m := crowd(40)
	m.status.Clients[0].State, m.status.Clients[0].MinimumUnmet = wire.Stopped, true
	b, _ := m.show(t, tab)
	b.Resize(640, 800)
	b.Is(texts(".clients th"), "name|state|used|lease|wants|pid")
	const overflowing = `Array.from(document.querySelectorAll("html, .rows, th, td")).filter(e => e.scrollWidth > e.clientWidth).map(e => e.innerText)`
	b.Is(overflowing, "")
	// Of the name's first and last letters, only the last is inside its cell.
	b.Is(`(() => {
		const name = document.querySelector(".name bdi").firstChild, cell = name.parentNode.parentNode.getBoundingClientRect(), letter = new Range();
		return [0, name.length - 1].map(i => {
			letter.setStart(name, i), letter.setEnd(name, i + 1);
			const box = letter.getBoundingClientRect();
			return box.left >= cell.left - 1 && box.right <= cell.right + 1;
		});
	})()`, "false,true")
	b.Press(".rows", kb.ArrowDown+kb.Enter)
	b.Is(texts(".name [open]")+`.split(" joined")[0]`, longName+"1 priority 0, minimum 0 B")
	b.Is(overflowing, "")
	b.Picture("daemon-narrow")
}

func testRefresh(t *testing.T, tab browser.Tab) {
	m := crowd(100)
	b, _ := m.show(t, tab)
	b.Resize(1280, 500)
	b.Press("[data-key^=Cards] summary", kb.Enter)
	b.Click("[data-sort=used]")
	b.Press(".rows", kb.Home+strings.Repeat(kb.PageDown, 5)+kb.Enter)
	b.Is(focusedText, longName+"50")
	b.Eval(`getSelection().selectAllChildren(document.querySelector("[data-id='51'] .size")); scrollTo(0, 60); ""`)
	const place = `[scrollY, Math.round(document.activeElement.getBoundingClientRect().top), document.activeElement.textContent, getSelection(),
		Array.from(document.querySelectorAll("details[open]"), d => d.querySelector("summary").textContent)].join("|")`
	before := b.Eval(place)
	if strings.Contains(before, "Cards") || !strings.HasPrefix(before, "60|") || !strings.Contains(before, "50|51.0 MiB|gpu,"+longName+"50,") {
		t.Fatalf("the user's place is %s", before)
	}

	// Rows above go, one passes from below to above, and the selected figure changes.
	m.change(func(s *wire.Status) {
		s.Clients = s.Clients[:90]
		s.Clients[0].Used, s.Clients[50].Used = 200*mib, 51*mib+mib/2
	})
	await(t, b, `document.querySelector("tr[data-id]").dataset.id`, "1")
	b.Is(place, before)
	await(t, b, linkText, "Live, but what is selected is old")
	b.Is(texts("[data-old]"), "51.0 MiB")

	// The row with the focus passes all the others.
	b.Eval(`getSelection().removeAllRanges(); ""`)
	m.change(func(s *wire.Status) { s.Clients[49].Used = 300 * mib })
	await(t, b, `Array.from(document.querySelectorAll("tr[data-id]"), row => row.dataset.id).slice(0, 3)`, "50,1,90")
	b.Is(focusedText, longName+"50")
	b.Want("[data-id='51'] .size", "51.5 MiB")
	await(t, b, linkText, "Live")

	m.change(func(s *wire.Status) { s.Clients = slices.Delete(s.Clients, 49, 50) })
	await(t, b, focusedText, longName+"1")
}

func testOldFigures(t *testing.T, tab browser.Tab) {
	m := crowd(4)
	m.status.Clients[0].Priority = 1
	m.status.Clients[1].Frames = 7
	m.status.Clients[2].State = wire.Stopped
	b, server := m.show(t, tab)
	await(t, b, texts("td.state"), "running|running no new frames|stopped old figures|running")
	b.Is(texts(".trouble, #restart"), "1 client stopped")

	const told = `[link.textContent.replace(/from .*\d.*/, "from TIME"), getComputedStyle(document.querySelector(".size")).fontStyle]`
	m.change(func(*wire.Status) {
		await(t, b, told, "Waiting for the daemon. These figures are old, from TIME,italic")
	})
	await(t, b, told, "Live,normal")
	server.Close()
	await(t, b, told, "The daemon does not answer. These figures are old, from TIME,italic")
	b.Is(texts("#restart"), "")

	m.change(func(s *wire.Status) { s.Started = time.Now() })
	listen(t, server.listener.Addr().String(), m.read)
	await(t, b, told, "Live,normal")
	b.Is(texts("#restart")+`.split(" at ")[0]`, "The daemon restarted")
	b.Press("#restart button", kb.Enter)
	b.Is(texts("#restart"), "")
}

func testCrowd(t *testing.T, tab browser.Tab) {
	m := crowd(1000)
	m.status.Clients[776].State = wire.Stopped
	b, _ := m.show(t, tab)
	var stops []string
	for range 16 {
		b.Press("", kb.Tab)
		stops = append(stops, b.Eval(`document.activeElement.ariaLabel ?? `+focusedText))
	}
	const want = "Search by name, pid or state|JSON|Metrics|gpu|Clients of gpu|name|state|used|lease|wants|minimum|priority|pid|" +
		"Cards, as the kernel counts them|Cards, as the kernel counts them|Programs that are not clients"
	if got := strings.Join(stops, "|"); got != want {
		t.Errorf("Tab stops at %s", got)
	}
	b.Press(".rows", kb.End)
	b.Is(focusedText, longName+"1000")
	b.Is(`(box => document.elementFromPoint(box.right - 5, box.top + 5).closest("summary") === document.activeElement)(document.activeElement.getBoundingClientRect())`, "true")
	b.Press("[data-sort=used] button", kb.Enter+kb.Home+kb.ArrowDown)
	b.Is(focusedText, longName+"999")
	b.Press("", toSearch+"stop")
	b.Is(texts(".name"), longName+"777")
	b.Want(".found", "1 of 1000 match.")
}

// BenchmarkPageRefresh is from the request to the finished layout, with every client's use changed.
func BenchmarkPageRefresh(b *testing.B) {
	m := crowd(1000)
	s := listen(b, "0", m.read)
	tab := browser.Open(b)
	tab.Do(chromedp.Navigate(s.URL()))
	tab.Eval(`poll = () => {}; ""`)
	for b.Loop() {
		m.change(func(s *wire.Status) {
			for i := range s.Clients {
				s.Clients[i].Used += mib
			}
		})
		tab.Is(`refresh().then(() => document.body.offsetHeight > 0 && !failed)`, "true")
	}
}
