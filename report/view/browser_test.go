// The race detector has nothing to find in a browser, and its protocol is slow to compile.

//go:build !race

package view_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/resmgr/resmgr/internal/dev/browser"
	page "github.com/resmgr/resmgr/internal/record/html"
	"github.com/resmgr/resmgr/report"
	"github.com/resmgr/resmgr/report/view"
)

func show(b browser.Tab, s *report.Snapshot) {
	b.Serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _ = view.WriteHTML(w, s) }), "/")
}

const firstName, byName = "#rows .row div", "#columns button"

func TestPageInBrowser(t *testing.T) {
	chromium := browser.Open(t)

	t.Run("sort, search and zoom", func(t *testing.T) {
		b := chromium.In(t)
		show(b, scene(30))
		b.Want(firstName, "zone2/tile29")
		b.Want("#findings .stack li", "game/level.go:7 main.load")
		b.Want("#findings div:nth-child(2) .badge", "of-a-later-version")
		b.Do(chromedp.Click(chromedp.CSS(byName)))
		b.Want("#rows .row:nth-child(2) div", "zone0/tile3")
		b.Do(chromedp.KeyEvent("/TILE1 zone1"))
		b.Want("#count", "5 of 30 resources, 64.0 KiB")
		b.Do(chromedp.KeyEvent(kb.Escape), chromedp.Click(chromedp.CSS("#map .cell .cell .label")))
		b.Want("#crumbs", "All›world›zone2/ 165.0 KiB in 10 resources")
		b.Do(chromedp.KeyEvent(kb.Escape + kb.ArrowRight + kb.Enter))
		b.Want("#crumbs", "All›world›zone1/ 155.0 KiB in 10 resources")
		b.Do(chromedp.Focus(chromedp.CSS("#grid")), chromedp.KeyEvent(kb.End))
		b.Want("#detail b", "zone1/tile28")
		b.Do(chromedp.Focus(chromedp.CSS("#heaps canvas")), chromedp.KeyEvent(kb.Home+kb.Enter))
		b.Want("#detail b", "zone0/tile0")
		b.Do(chromedp.Focus(chromedp.CSS("#charts")), chromedp.KeyEvent(kb.Home))
		b.Want("#moment", "frame 1, at 0.00 s")
	})

	for _, c := range []struct {
		name string
		test func(*testing.T, browser.Tab)
	}{
		{"flame graph", testFlameGraph}, {"rows and ranges", testRowsAndRanges}, {"details follow a search", testDetailsFollowSearch},
		{"long names", testLongNames}, {"a refresh keeps the user's work", testRefreshKeepsWork},
		{"keyboard and themes", testKeyboardAndThemes}, {"a VMA dump", testVMADump},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(t, chromium.In(t)) })
	}

	t.Run("names stay text", func(t *testing.T) {
		b, s := chromium.In(t), scene(1)
		const name = "<!--<script></script><img src=x>\"'%s\x1b\u202e\n"
		const shown = `<!--<script></script><img src=x>"'%s\x1b\u202e\n`
		s.Device.Name, s.Resources[0].Name, s.Resources[0].Category, s.Leaks[0].Names = name, name, name, []string{name}
		show(b, s)
		for _, selector := range []string{firstName, "#legend .key", "#findings summary .dim"} {
			b.Want(selector, shown)
		}
		b.Want("#device", shown+" · sim")
	})

	t.Run("files and allocators", func(t *testing.T) {
		b, s := chromium.In(t), scene(1)
		name := s.Resources[0].Name
		s.Fits, s.Failed, s.Allocators = true, []string{"<b>.png: cut off"}, []report.Allocator{{Name: "sparks", Kind: "ring"}}
		s.Files = []report.File{
			{Name: name, Resource: name, Path: "art/a.ktx2", Computed: true, ComputedFrom: "UASTC"},
			{Name: "copy", Resource: name, Path: "art/b.png"},
		}
		show(b, s)
		b.Want("#allocators td", "sparks")
		b.Want("#verdict", "Fits, but incomplete")
		b.Want("#findings p", "<b>.png: cut off")
		b.Do(chromedp.KeyEvent("/b.png"), chromedp.Focus(chromedp.CSS("#grid")), chromedp.KeyEvent(kb.Home))
		b.Want("#detail .files", "From art/a.ktx2 (size computed from UASTC), art/b.png")

		s.Failed, s.Unread = nil, []report.Unread{{Path: "<b>.fbx", Kind: "FBX"}}
		show(b, s)
		b.Want("#verdict", "Fits, but incomplete")
		b.Want("#findings p", "<b>.fbx (FBX)")

		s.Advice = []report.Advice{{Kind: report.Compress, Fits: true, Rules: "[[rules]]\nmatch = '\x1b'\n"}}
		show(b, s)
		b.Want("details[open] pre", "[[rules]]\nmatch = '\\x1b'\n")
	})

	t.Run("levels by profiles", func(t *testing.T) {
		const name = "</script><img src=x>\x1b"
		const shown = `</script><img src=x>\x1b`
		b, fitting, stuck := chromium.In(t), scene(3), scene(2)
		fitting.Fits, fitting.Profile, fitting.Scenes = true, name, []report.Scene{{Path: name, Bytes: 2048}}
		stuck.Fits, stuck.Findings = false, []report.Finding{{Kind: report.Unloadable}}
		b.Serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_ = page.WriteTable(w, [][]page.Cell{{{Level: name, Verdict: name, Report: fitting}}, {{Level: "cave", Verdict: "UNLOADABLE", Report: stuck}}})
		}), "/")
		b.Want("#levels [aria-pressed=true]", "UNLOADABLE")
		b.Want("#verdict", "Fits at rest, but cannot be loaded")
		b.Want("#scenes", "")
		b.Do(chromedp.Click(chromedp.CSS("#levels button")))
		b.Want("#count", "3 resources, 6.0 KiB")
		b.Want("#scenes .scene span.num", "2.0 KiB")
		for _, selector := range []string{"#levels th:nth-child(2)", "#levels th[scope=row]", "#levels [aria-pressed=true]", "#device b", "#scenes .scene span"} {
			b.Want(selector, shown)
		}
	})

	t.Run("residency map", func(t *testing.T) {
		b, s := chromium.In(t), scene(1)
		r := &s.Resources[0]
		r.Width, r.Height, r.Layers, r.Bytes, r.ContentBytes = 512, 512, 3, 9<<16, 4<<20
		r.Virtual = &report.Virtual{TileWidth: 128, TileHeight: 128, Levels: []report.TileLevel{
			{Columns: 4, Rows: 4, Resident: 3, Missing: 2, Runs: "0 1 18 2"}, // in layer 1, the run passes the end of a row
			{Columns: 2, Rows: 2, Resident: 3, Runs: "0 1 3 2"},
		}}
		show(b, s)
		b.Do(chromedp.Focus(chromedp.CSS("#grid")), chromedp.KeyEvent(kb.Home))
		b.Want("#detail .tiles", "Virtual, in the atlas: 576.0 KiB of 4.0 MiB are resident, in 6 tiles of 128×128 texels and the tail. 2 more tiles are wanted.")
		// The script reads the level under each tile of level 0 from the map's colours.
		const levels = `{ const c = document.querySelector(".residency canvas"), g = new OffscreenCanvas(c.width, c.height).getContext("2d");
			g.drawImage(c, 0, 0);
			const all = g.getImageData(0, 0, c.width, c.height).data, side = c.width / 4;
			Array.from({ length: 16 }, (_, i) => {
				const at = 4 * Math.floor(((i >> 2) + .5) * side * c.width + (i % 4 + .5) * side);
				return all[at + 3] ? levelColors.findIndex(color => parseInt(color.slice(1, 3), 16) === all[at]) : ".";
			}).join("") }`
		if got := b.Eval(levels); got != "11100111........" {
			t.Errorf("the fullest layer shows %s", got)
		}
		b.Want(".rungs", "Level 02 of 16Level 12 of 4Tail only")
		b.Do(chromedp.Focus(chromedp.CSS("#layer")), chromedp.KeyEvent(kb.ArrowDown))
		b.Eval(`show(JSON.parse($("data").textContent)); ""`) // as a refresh does
		if got := b.Eval(levels) + b.Eval("document.activeElement.id"); got != "01..11..........layer" {
			t.Errorf("layer 0 and the focus are %s", got)
		}
	})

	t.Run("empty", func(t *testing.T) {
		b := chromium.In(t)
		show(b, &report.Snapshot{})
		b.Want("#detail", "There are no resources.")
		b.Want("#findings", "")
	})

	t.Run("live", func(t *testing.T) {
		b, mux := chromium.In(t), http.NewServeMux()
		var calls atomic.Int32
		mux.Handle("/debug/gpu", view.Handler(func() *report.Snapshot { return scene(int(calls.Add(1))) }))
		b.Serve(mux, "/debug/gpu")
		b.Want("#count", "1 resource, 1.0 KiB")
		b.Eval(`document.getElementById("refresh").onclick().then(() => "")`)
		b.Want("#count", "2 resources, 3.0 KiB")
	})

	t.Run("100,000 resources", func(t *testing.T) {
		b, start := chromium.In(t), time.Now()
		show(b, scene(100_000))
		t.Logf("write and open: %v", time.Since(start).Round(time.Millisecond))
		timed := func(what, script string) {
			t.Logf("%s: %s ms", what, b.Eval(`{ const q = s => document.querySelector(s), start = performance.now(); `+script+
				`; document.body.offsetHeight; (performance.now() - start).toFixed(0) }`))
		}
		b.Want(firstName, "zone0/tile99999")
		timed("sort by name", `q("#columns button").click()`)
		b.Want(firstName, "zone0/tile0")
		timed("search", `q("#search").value = "tile77777"; q("#search").oninput()`)
		b.Want(firstName, "zone2/tile77777")
		timed("search again", `q("#search").value = "tile5"; q("#search").oninput()`)
		timed("zoom", `q("#map .cell .cell").click()`)
		b.Want("#crumbs button:last-of-type", "zone0/")
	})
}
