// The race detector has nothing to find in a browser, and its protocol is slow to compile.

//go:build !race

package view_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	page "github.com/resmgr/resmgr/internal/record/html"
	"github.com/resmgr/resmgr/report"
	"github.com/resmgr/resmgr/report/view"
)

// tab is a page in Chromium. Anything on its console fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openBrowser(t *testing.T) tab {
	var (
		path string
		err  error
	)
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err = exec.LookPath(name); err == nil {
			break
		}
	}
	if err != nil {
		testenv.Missing(t, "Chromium", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.WindowSize(1280, 900), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	var listening sync.WaitGroup
	t.Cleanup(func() { cancel(); listening.Wait() })
	console := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range console {
			if err != nil {
				return
			}
			t.Errorf("console: %+v", message)
		}
	})
	return tab{t, ctx}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b tab) serve(h http.Handler, path string) {
	b.t.Helper()
	server := httptest.NewServer(h)
	b.t.Cleanup(server.Close)
	b.do(chromedp.Navigate(server.URL + path))
}

func (b tab) show(s *report.Snapshot) {
	b.t.Helper()
	b.serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _ = view.WriteHTML(w, s) }), "/")
}

func (b tab) eval(script string) string {
	b.t.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%s: %v", script, err)
	}
	return got
}

func (b tab) want(selector, want string) {
	b.t.Helper()
	if got := b.eval(fmt.Sprintf("document.querySelector(%q).textContent", selector)); got != want {
		b.t.Errorf("%s says %q, want %q", selector, got, want)
	}
}

const firstName, byName = "#rows .row div", "#columns button"

func TestPageInBrowser(t *testing.T) {
	browser := openBrowser(t)

	t.Run("sort, search and zoom", func(t *testing.T) {
		b := tab{t, browser.ctx}
		b.show(scene(30))
		b.want(firstName, "zone2/tile29")
		b.want("#findings .stack li", "game/level.go:7 main.load")
		b.want("#findings div:nth-child(2) .badge", "of-a-later-version")
		b.do(chromedp.Click(chromedp.CSS(byName)))
		b.want("#rows .row:nth-child(2) div", "zone0/tile3")
		b.do(chromedp.KeyEvent("/TILE1 zone1"))
		b.want("#count", "5 of 30 resources, 64.0 KiB")
		b.do(chromedp.KeyEvent(kb.Escape), chromedp.Click(chromedp.CSS("#map .cell .cell .label")))
		b.want("#crumbs", "All›world›zone2/ 165.0 KiB in 10 resources")
		b.do(chromedp.KeyEvent(kb.Escape + kb.ArrowRight + kb.ArrowRight + kb.Enter))
		b.want("#crumbs", "All›world›zone1/ 155.0 KiB in 10 resources")
		b.do(chromedp.Focus(chromedp.CSS("#grid")), chromedp.KeyEvent(kb.End))
		b.want("#detail b", "zone1/tile28")
		b.do(chromedp.Focus(chromedp.CSS("#heaps canvas")), chromedp.KeyEvent(kb.Home+kb.Enter))
		b.want("#detail b", "zone0/tile0")
		b.do(chromedp.Focus(chromedp.CSS("#charts")), chromedp.KeyEvent(kb.Home))
		b.want("#moment", "frame 1, at 0.00 s")
	})

	t.Run("names stay text", func(t *testing.T) {
		b, s := tab{t, browser.ctx}, scene(1)
		const name = "<!--<script></script><img src=x>\"'%s\x1b\u202e\n"
		const shown = `<!--<script></script><img src=x>"'%s\x1b\u202e\n`
		s.Device.Name, s.Resources[0].Name, s.Resources[0].Category, s.Leaks[0].Names = name, name, name, []string{name}
		b.show(s)
		for _, selector := range []string{firstName, "#legend .key", "#findings summary .dim"} {
			b.want(selector, shown)
		}
		b.want("#device", shown+" · sim")
	})

	t.Run("files and allocators", func(t *testing.T) {
		b, s := tab{t, browser.ctx}, scene(1)
		name := s.Resources[0].Name
		s.Fits, s.Failed, s.Allocators = true, []string{"<b>.png: cut off"}, []report.Allocator{{Name: "sparks", Kind: "ring"}}
		s.Files = []report.File{
			{Name: name, Resource: name, Path: "art/a.ktx2", Computed: true, ComputedFrom: "UASTC"},
			{Name: "copy", Resource: name, Path: "art/b.png"},
		}
		b.show(s)
		b.want("#allocators td", "sparks")
		b.want("#verdict", "Fits, but incomplete")
		b.want("#findings p", "<b>.png: cut off")
		b.do(chromedp.KeyEvent("/b.png"), chromedp.Focus(chromedp.CSS("#grid")), chromedp.KeyEvent(kb.Home))
		b.want("#detail .files", "From art/a.ktx2 (size computed from UASTC), art/b.png")

		s.Failed, s.Unread = nil, []report.Unread{{Path: "<b>.fbx", Kind: "FBX"}}
		b.show(s)
		b.want("#verdict", "Fits, but incomplete")
		b.want("#findings p", "<b>.fbx (FBX)")

		s.Advice = []report.Advice{{Kind: report.Compress, Fits: true, Rules: "[[rules]]\nmatch = '\x1b'\n"}}
		b.show(s)
		b.want("details[open] pre", "[[rules]]\nmatch = '\\x1b'\n")
	})

	t.Run("levels by profiles", func(t *testing.T) {
		const name = "</script><img src=x>\x1b"
		const shown = `</script><img src=x>\x1b`
		b, fitting, stuck := tab{t, browser.ctx}, scene(3), scene(2)
		fitting.Fits, fitting.Profile, fitting.Scenes = true, name, []report.Scene{{Path: name, Bytes: 2048}}
		stuck.Fits, stuck.Findings = false, []report.Finding{{Kind: report.Unloadable}}
		b.serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_ = page.WriteTable(w, [][]page.Cell{{{Level: name, Verdict: name, Report: fitting}}, {{Level: "cave", Verdict: "UNLOADABLE", Report: stuck}}})
		}), "/")
		b.want("#levels [aria-pressed=true]", "UNLOADABLE")
		b.want("#verdict", "Fits at rest, but cannot be loaded")
		b.want("#scenes", "")
		b.do(chromedp.Click(chromedp.CSS("#levels button")))
		b.want("#count", "3 resources, 6.0 KiB")
		b.want("#scenes .scene span.num", "2.0 KiB")
		for _, selector := range []string{"#levels th:nth-child(2)", "#levels th[scope=row]", "#levels [aria-pressed=true]", "#device b", "#scenes .scene span"} {
			b.want(selector, shown)
		}
	})

	t.Run("residency map", func(t *testing.T) {
		b, s := tab{t, browser.ctx}, scene(1)
		r := &s.Resources[0]
		r.Width, r.Height, r.Layers, r.Bytes, r.ContentBytes = 512, 512, 3, 9<<16, 4<<20
		r.Virtual = &report.Virtual{TileWidth: 128, TileHeight: 128, Levels: []report.TileLevel{
			{Columns: 4, Rows: 4, Resident: 3, Missing: 2, Runs: "0 1 18 2"}, // in layer 1, the run passes the end of a row
			{Columns: 2, Rows: 2, Resident: 3, Runs: "0 1 3 2"},
		}}
		b.show(s)
		b.do(chromedp.Focus(chromedp.CSS("#grid")), chromedp.KeyEvent(kb.Home))
		b.want("#detail .tiles", "Virtual, in the atlas: 576.0 KiB of 4.0 MiB are resident, in 6 tiles of 128×128 texels and the tail. 2 more tiles are wanted.")
		// The script reads the level under each tile of level 0 from the map's colours.
		const levels = `{ const c = document.querySelector(".residency canvas"), g = new OffscreenCanvas(c.width, c.height).getContext("2d");
			g.drawImage(c, 0, 0);
			const all = g.getImageData(0, 0, c.width, c.height).data, side = c.width / 4;
			Array.from({ length: 16 }, (_, i) => {
				const at = 4 * Math.floor(((i >> 2) + .5) * side * c.width + (i % 4 + .5) * side);
				return all[at + 3] ? levelColors.findIndex(color => parseInt(color.slice(1, 3), 16) === all[at]) : ".";
			}).join("") }`
		if got := b.eval(levels); got != "11100111........" {
			t.Errorf("the fullest layer shows %s", got)
		}
		b.want(".rungs", "Level 02 of 16Level 12 of 4Tail only")
		b.do(chromedp.Focus(chromedp.CSS("#layer")), chromedp.KeyEvent(kb.ArrowDown))
		b.eval(`show(JSON.parse($("data").textContent)); ""`) // as a refresh does
		if got := b.eval(levels) + b.eval("document.activeElement.id"); got != "01..11..........layer" {
			t.Errorf("layer 0 and the focus are %s", got)
		}
	})

	t.Run("empty", func(t *testing.T) {
		b := tab{t, browser.ctx}
		b.show(&report.Snapshot{})
		b.want("#detail", "There are no resources.")
		b.want("#findings", "")
	})

	t.Run("live", func(t *testing.T) {
		b, mux := tab{t, browser.ctx}, http.NewServeMux()
		var calls atomic.Int32
		mux.Handle("/debug/gpu", view.Handler(func() *report.Snapshot { return scene(int(calls.Add(1))) }))
		b.serve(mux, "/debug/gpu")
		b.want("#count", "1 resource, 1.0 KiB")
		b.eval(`document.getElementById("refresh").onclick().then(() => "")`)
		b.want("#count", "2 resources, 3.0 KiB")
	})

	t.Run("100,000 resources", func(t *testing.T) {
		b, start := tab{t, browser.ctx}, time.Now()
		b.show(scene(100_000))
		t.Logf("write and open: %v", time.Since(start).Round(time.Millisecond))
		timed := func(what, script string) {
			t.Logf("%s: %s ms", what, b.eval(`{ const q = s => document.querySelector(s), start = performance.now(); `+script+
				`; document.body.offsetHeight; (performance.now() - start).toFixed(0) }`))
		}
		b.want(firstName, "zone0/tile99999")
		timed("sort by name", `q("#columns button").click()`)
		b.want(firstName, "zone0/tile0")
		timed("search", `q("#search").value = "tile77777"; q("#search").oninput()`)
		b.want(firstName, "zone2/tile77777")
		timed("search again", `q("#search").value = "tile5"; q("#search").oninput()`)
		timed("zoom", `q("#map .cell .cell").click()`)
		b.want("#crumbs button:last-of-type", "zone0/")
	})
}
