//go:build !race

package view_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/resmgr/resmgr/internal/dev/browser"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
	"github.com/resmgr/resmgr/report"
	"github.com/resmgr/resmgr/report/view"
)

// game has 200 tiles of 64 KiB, ten to a block, that two lines made. Three targets
// of 4 MiB have the dedicated blocks 21 to 23, and were made by code without lines.
func game() *report.Snapshot {
	const tile, target = 64 << 10, 4 << 20
	main := report.Frame{Func: "main.main", File: "game/main.go", Line: 3}
	s := &report.Snapshot{Device: report.Device{Name: "test", API: "sim"}, Fits: true, Stacks: [][]report.Frame{
		{{Func: "example.com/game/world.load", File: "game/world/load.go", Line: 7}, main},
		{{Func: "example.com/game/world.load", File: "game/world/load.go", Line: 9}, main},
		{{Func: "makeTarget", File: "librender.so+0x1a2b"}, main},
	}}
	for i := range 200 {
		if i%10 == 0 {
			s.Blocks = append(s.Blocks, report.Block{ID: uint32(i/10 + 1), Size: 16 * tile, Used: 10 * tile})
		}
		s.Resources = append(s.Resources, report.Resource{
			ID: uint32(i + 1), Name: fmt.Sprintf("zone%d/tile%d", i%2, i), Category: "world", Kind: report.Texture, Where: report.VRAM, Bytes: tile, Stack: i / 150,
			Format: "R8G8B8A8_SRGB", Width: 128, Height: 128, Block: uint32(i/10 + 1), Offset: uint64(i%10) * tile,
		})
	}
	for i, name := range []string{"colour", "depth", "normals"} {
		s.Blocks = append(s.Blocks, report.Block{ID: uint32(21 + i), Size: target, Used: target, Dedicated: true})
		s.Resources = append(s.Resources, report.Resource{
			ID: uint32(201 + i), Name: name, Category: "targets", Kind: report.Texture, Where: report.VRAM, Bytes: target, Stack: 2,
			Format: "R32_SFLOAT", Width: 2048, Height: 512, Block: uint32(21 + i),
		})
	}
	s.Heaps = []report.Heap{{DeviceLocal: true, Blocks: 23, Reserved: 320*tile + 3*target, Used: 200*tile + 3*target}}
	s.Budgets = []report.Budget{{Name: "vram", Used: s.Heaps[0].Reserved, Limit: 64 << 20}}
	for i := range 6 {
		s.Findings = append(s.Findings, report.Finding{Kind: report.Idle, Bytes: tile, Stack: []report.Frame{{File: "game/idle.go", Line: i + 1}, main}})
	}
	return s
}

const (
	refresh = `$("refresh").onclick()`
	// mark is where the mark starts in its strip, and its width, in hundredths.
	mark = `(m => [m.offsetLeft, m.offsetWidth].map(n => Math.round(100 * n / m.parentNode.clientWidth)))(document.querySelector(".mark"))`
	// tooWide is whether the page runs past the window.
	tooWide = `document.documentElement.scrollWidth > document.documentElement.clientWidth`
)

func testFlameGraph(_ *testing.T, b browser.Tab) {
	show(b, game())
	const bars = `[...$("flame").children].map(c => c.row + " " + c.querySelector("bdi").textContent + " " + Math.round(100 * c.offsetWidth / $("flame").clientWidth))`
	b.Is(bars, "0 All 100,1 main.main 100,2 world.load 51,3 load.go:7 38,3 load.go:9 13,2 makeTarget 49,3 librender.so+0x1a2b 49")
	b.Picture("game")
	b.Press("#flame [tabindex='0']", kb.ArrowDown+kb.ArrowDown+kb.Enter)
	b.Is(bars, "0 All 100,1 main.main 100,2 world.load 100,3 load.go:7 75,3 load.go:9 25")
	b.Want("#count", "200 of 203 resources, 12.5 MiB, within the zoom above")
	b.Press("", kb.ArrowDown+kb.ArrowRight+kb.Enter)
	b.Want("#count", "50 of 203 resources, 3.1 MiB, within the zoom above")
	b.Want("#detail .stack li", "game/world/load.go:9 example.com/game/world.load")
	b.Is("document.activeElement.id", "grid")
	b.Press("#flame [tabindex='0']", kb.Escape)
	b.Want("#called", "world.load: 12.5 MiB in 200 resources")
	b.Click("#unzoom")
	b.Want("#count", "203 resources, 24.5 MiB")

	// Lines that are too narrow to see are gathered, and can still be reached.
	s := scene(2000)
	s.Stacks = nil
	for i := range s.Resources {
		s.Stacks = append(s.Stacks, []report.Frame{{Func: "main.load", File: "level.go", Line: 1000 + i}})
		s.Resources[i].Stack, s.Resources[i].Bytes = i, 1024
	}
	show(b, s)
	b.Press("#flame [tabindex='0']", kb.ArrowDown+kb.ArrowDown+kb.End+kb.Enter+kb.ArrowDown+kb.End+kb.Enter)
	b.Want("#detail b", "zone1/tile1999")
}

func testRowsAndRanges(_ *testing.T, b browser.Tab) {
	show(b, game())
	b.Press("#grid", kb.Home+kb.ArrowDown)
	b.Want("#detail .link", "block 22, dedicated")
	b.Want(".home span", "block 22, of 3 dedicated")
	b.Is(mark, "33,33")
	b.Press("", kb.Enter+kb.ArrowRight+kb.Enter) // to the range, to the next, and to its row
	b.Want("#detail b", "normals")
	b.Want("#detail .stack li", "librender.so+0x1a2b makeTarget")

	b.Press("", "/tile194") // in a block that is folded away
	b.Want(".home span", "block 20")
	b.Is(mark, "25,6")
	b.Picture("marked")
	b.Click("#detail .link")
	b.Is(`document.activeElement.ariaLabel`, "block 20: 10 resources")
	b.Click(".home canvas") // its middle is the start of the ninth range
	b.Is(`/^zone.\/tile19[78]$/.test($("detail").firstChild.textContent) && $("search").value`, "")
}

func testDetailsFollowSearch(_ *testing.T, b browser.Tab) {
	s := game()
	s.Resources[7].Where, s.Resources[7].Bytes = report.Disk, 256
	show(b, s)
	b.Press("#grid", kb.Home+"/tile77")
	b.Want("#detail b", "zone1/tile77")
	b.Want("#detail .stack li", "game/world/load.go:7 example.com/game/world.load")
	b.Press("", "x")
	b.Want("#detail", "Nothing matches.")
	b.Is(`document.querySelector(".mark")`, "null")
	b.Press("", kb.Escape)
	b.Want("#detail b", "colour")
	for _, shape := range []string{"2048x512", "2048×512"} {
		b.Eval(fmt.Sprintf(`$("search").value = %q; $("search").oninput(); ""`, shape))
		b.Want("#count", "3 of 203 resources, 12.0 MiB")
	}
	b.Press("", kb.Escape+"disk")
	b.Want("#detail .facts", "evicted to disk, but for 256 bytes in block 1, offset 458,752 · 128×128 · R8G8B8A8_SRGB")
}

func testLongNames(_ *testing.T, b browser.Tab) {
	s := scene(3)
	s.Stacks = nil
	for i := range s.Resources {
		s.Resources[i].Name = fmt.Sprintf("%sharbour.gltf#crate_%d.png", strings.Repeat("assets/environment/", 12), i)
	}
	show(b, s)
	b.Is(`[...$("columns").children].filter(c => !c.hidden).map(c => c.textContent)`, "Name,Size,In,Category,Shape")
	// seen is the last 24 characters of each name, of those that are inside their cell.
	const seen = `[...document.querySelectorAll("#rows bdi")].map(name => {
		const cell = name.parentNode.getBoundingClientRect(), range = new Range(), text = name.firstChild;
		return [...text.data].filter((_, i) => {
			range.setStart(text, i), range.setEnd(text, i + 1);
			const box = range.getBoundingClientRect();
			return box.left >= cell.left && box.right <= cell.right + 1;
		}).join("").slice(-24);
	})`
	const want = "harbour.gltf#crate_2.png,harbour.gltf#crate_1.png,harbour.gltf#crate_0.png"
	b.Is(seen, want)
	b.Picture("names")
	b.Resize(640, 900)
	b.Is(seen, want)

	s.Resources[2].Name = strings.Repeat("x", 3<<20) + "end"
	s.Leaks[0].Names[0], s.Resources[2].Category, s.Resources[2].Aliases = s.Resources[2].Name, s.Resources[2].Name, []string{s.Resources[2].Name}
	show(b, s)
	b.Press("#grid", kb.Home)
	b.Want("#detail b", strings.Repeat("x", 100)+"…"+strings.Repeat("x", 197)+"end")
	b.Is(`document.querySelector("main").outerHTML.length < 50000`, "true")
	b.Is(tooWide, "false")
}

func testRefreshKeepsWork(_ *testing.T, b browser.Tab) {
	var now atomic.Pointer[report.Snapshot]
	now.Store(game())
	server := b.Serve(view.Handler(now.Load), "/")
	b.Is(`$("totals").textContent.includes("Leaked")`, "false")
	b.Click("#findings .more")
	b.Press("", kb.Enter) // opens the fifth
	b.Press("#map [tabindex='0']", kb.Enter)
	b.Press("#flame [tabindex='0']", kb.ArrowDown+kb.ArrowDown+kb.Enter)
	b.Press("#grid", kb.End+kb.ArrowUp)
	b.Eval(`getSelection().selectAllChildren(document.querySelector("details[open] .stack li"));
		new Promise(done => document.addEventListener("selectionchange", () => done("")))`)
	const work = `[$("grid").scrollTop, Math.round($("grid").getBoundingClientRect().top), $("detail").firstChild.textContent, getSelection(), document.querySelector("details[open] code").textContent,
		$("crumbs").querySelector("button:last-of-type").textContent, $("called").textContent.split(":")[0], document.activeElement === window.focused].join("|")`

	for i, selector := range []string{"#grid", "#detail .link", ".home canvas", "#flame [tabindex='0']", "#map [tabindex='0']", "#crumbs button", "details[open] summary", "select"} {
		b.Eval(fmt.Sprintf(`(window.focused = document.querySelector(%q)).focus({ preventScroll: true }); ""`, selector))
		before := b.Eval(work)
		s := game()
		s.Findings[i%5], s.Findings[4] = s.Findings[4], s.Findings[i%5]
		s.Resources[200].Bytes -= uint64(i+1) << 18
		now.Store(s)
		b.Is(refresh+".then(() => "+work+")", before)
	}
	b.Is(work+`.split("|").slice(2)`, "zone0/tile198,game/idle.go:5,idle.go:5,world,world.load,true")
	b.Want("#totals .value", "22.5 MiB")
	grown := game()
	grown.Resources[200].Bytes *= 2 // the second category becomes the largest
	now.Store(grown)
	b.Is(refresh+`.then(() => table.s.colors.get("targets") === palette[1])`, "true")

	// An open stack stays when new findings push it past the fold.
	pushed := game()
	pushed.Findings = append(make([]report.Finding, 10), pushed.Findings...)
	now.Store(pushed)
	b.Is(`(unfolded.clear(), `+refresh+`).then(() => document.querySelector("details[open] code").textContent)`, "idle.go:5")

	// The selection waits for a resource that is gone.
	gone := game()
	gone.Resources[198].ID = 999 // another of that name
	for _, step := range []struct {
		s    *report.Snapshot
		want string
	}{{gone, "zone0/tile198 is not alive at this moment."}, {game(), "zone0/tile198"}} {
		now.Store(step.s)
		b.Is(refresh+`.then(() => $("detail").firstChild.textContent)`, step.want)
	}

	b.Is(`(latest.time -= 45_000, showAge(), $("old").checkVisibility() && /^These figures are 4\d s old.$/.test($("old").textContent))`, "true")
	b.Is(refresh+`.then(() => $("old").checkVisibility())`, "false")
	server.Close()
	b.Is(refresh+`.then(() => $("old").checkVisibility() && $("failure").textContent)`, "Not refreshed: the program does not answer. ")
	b.Want("#totals .value", "24.5 MiB")
	b.Picture("old")
}

func testKeyboardAndThemes(_ *testing.T, b browser.Tab) {
	b.Resize(640, 900)
	s := game()
	s.Findings, s.Blocks = s.Findings[:1], s.Blocks[19:]
	show(b, s)
	// Tab reaches each view once, and the focus can be seen.
	const focus = `(e => (e.matches(":focus-visible") && getComputedStyle(e).outlineStyle !== "none" ? "" : "unseen ") + e.closest("[id]").id)(document.activeElement)`
	for _, want := range strings.Fields("theme findings crumbs treemap map to-rows stacks flame heaps heaps search grid columns") {
		b.Press("", kb.Tab)
		b.Is(focus, want)
	}
	b.Press("#map [tabindex='0']", kb.Enter)
	b.Is(focus+` + " " + document.activeElement.ariaLabel`, "map zone0/, 6.3 MiB")
	b.Is(tooWide, "false")
	b.Picture("narrow")

	b.Press("#theme", kb.Enter)
	b.Do(chromedp.Reload())
	b.Is("document.documentElement.dataset.theme", "dark")
	b.Press("#grid", kb.Home)
	b.Picture("narrow-dark")
}

func testVMADump(t *testing.T, b browser.Tab) {
	s, err := reportfile.Open(testenv.Corpus(t, "traces", "vma", "Sample.json"))
	if err != nil {
		t.Fatal(err)
	}
	show(b, s)
	b.Want("#count", "132 resources, 70.0 MiB")
	b.Is(`[$("stacks").hidden, $("timeline").hidden, $("totals").textContent.includes("Leaked")]`, "true,true,false")
	// Most have no name, and yet a row leads to its own range, and that back to the row.
	b.Is(`table.rows.filter((r, i) => {
		if (i % 12) return false;
		selectRow(i);
		listResources(table.s, table.scope);
		goToRange();
		document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
		return table.selected === r && document.activeElement.id === "grid" && $("detail").querySelector(".link").textContent.startsWith("block " + r.block + ",");
	}).length`, "11")
	b.Picture("vma")
}

// BenchmarkShowSnapshot times the page's drawing of another snapshot of 20,000 resources
// from 500 stacks, with a row selected and a search, from its parsed JSON to its layout.
func BenchmarkShowSnapshot(b *testing.B) {
	tab, s := browser.Open(b), scene(20_000)
	for i := range 500 {
		s.Stacks = append(s.Stacks, append([]report.Frame{{Func: fmt.Sprint("main.part", i/10), File: "part.go", Line: i + 1}}, s.Stacks[0]...))
	}
	for i := range s.Resources {
		s.Resources[i].Stack = 1 + i%500
	}
	show(tab, s)
	tab.Press("#grid", kb.Home+"/tile")
	tab.Eval(`window.spent = 0; ""`)
	for b.Loop() {
		tab.Eval(`{ const data = JSON.parse($("data").textContent), start = performance.now();
			show(data); document.body.offsetHeight; spent += performance.now() - start; "" }`)
	}
	var spent float64
	if _, err := fmt.Sscan(tab.Eval("String(spent)"), &spent); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(spent/float64(b.N), "ms/snapshot")
}
