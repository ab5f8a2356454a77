// The race detector has nothing to find in a browser, and its protocol is slow to compile.

//go:build !race

package file_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/dev/browser"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
	page "github.com/resmgr/resmgr/internal/record/html"
	"github.com/resmgr/resmgr/report"
)

func pageOf(trace string, at reportfile.Moment, h *page.History) []byte {
	if h == nil {
		h = must(reportfile.OpenHistory(trace, at))
	}
	var html bytes.Buffer
	must(0, page.WriteHistory(&html, must(reportfile.OpenAt(trace, at)), h))
	return html.Bytes()
}

func open(b browser.Tab, html []byte) {
	b.Serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(html) }), "/")
}

func typeFrame(b browser.Tab, field string, frame int) {
	b.Eval(fmt.Sprintf(`$(%q).value = %d; $(%[1]q).dispatchEvent(new Event("change")); ""`, field, frame))
}

// shownLines and linesOf describe what the page shows and what a snapshot has, in the same words.
const shownLines = `(s => JSON.stringify([
  ...s.resources.map(r => [r.id, r.name, r.aliases ?? "", r.category, r.where, r.bytes, r.block, r.offset, r.uploaded, r.evictions, r.resident,
    r.life?.last_used ?? 0, r.virtual?.levels.map(l => l.runs) ?? "", s.stacks[r.stack]?.[0]?.line ?? 0]),
  ...s.blocks.map(b => ["block", b.id, b.heap, b.size, b.used, b.dedicated]),
  ...s.heaps.map(h => ["heap", h.size, h.blocks, h.reserved, h.used, h.largest_free, Math.round(1000 * h.fragmentation)]),
  ...s.budgets.map(b => [b.name, b.limit, b.used, b.peak]), [s.moment.inside, s.moment.peak, s.moment.blocks_from ?? -1],
].map(line => line.join(" "))))(table.s)`

func linesOf(s *report.Snapshot) (lines []string) {
	add := func(fields ...any) { lines = append(lines, strings.TrimSuffix(fmt.Sprintln(fields...), "\n")) }
	for _, r := range s.Resources {
		var (
			used uint64
			line int
			runs []string
		)
		if r.Life != nil {
			used = r.Life.LastUsed
		}
		if len(s.Stacks[r.Stack]) > 0 {
			line = s.Stacks[r.Stack][0].Line
		}
		for i := 0; r.Virtual != nil && i < len(r.Virtual.Levels); i++ {
			runs = append(runs, r.Virtual.Levels[i].Runs)
		}
		add(r.ID, r.Name, strings.Join(r.Aliases, ","), r.Category, r.Where, r.Bytes, r.Block, r.Offset, r.Uploaded, r.Evictions, r.ResidentLevels, used, strings.Join(runs, ","), line)
	}
	for _, b := range s.Blocks {
		add("block", b.ID, b.Heap, b.Size, b.Used, b.Dedicated)
	}
	for _, h := range s.Heaps {
		add("heap", h.Size, h.Blocks, h.Reserved, h.Used, h.LargestFree, int(1000*h.Fragmentation+0.5))
	}
	for _, b := range s.Budgets {
		add(b.Name, b.Limit, b.Used, b.Peak)
	}
	from := -1
	if s.Moment.BlocksFrom != nil {
		from = int(*s.Moment.BlocksFrom)
	}
	add(s.Moment.Inside, s.Moment.Peak, from)
	return lines
}

func showsMoment(t *testing.T, b browser.Tab, trace string, at reportfile.Moment) {
	t.Helper()
	var got []string
	must(0, json.Unmarshal([]byte(b.Eval(shownLines)), &got))
	want := linesOf(must(reportfile.OpenAt(trace, at)))
	slices.Sort(got)
	slices.Sort(want)
	for i := range max(len(got), len(want)) {
		if i >= min(len(got), len(want)) || got[i] != want[i] {
			t.Fatalf("%s at %d: the page has %q, and the report %q", trace, at, got[i:min(i+3, len(got))], want[i:min(i+3, len(want))])
		}
	}
}

// drag presses the mouse over one frame of the timeline, and lets go over another.
func drag(b browser.Tab, from, to int) {
	var box struct{ X, Y, Width, First, Last float64 }
	must(0, json.Unmarshal([]byte(b.Eval(`(c => { c.scrollIntoView({ block: "center" }); const r = c.getBoundingClientRect();
	  return JSON.stringify({ X: r.x + 68, Y: r.y + 60, Width: r.width - 74, First: +c.ariaValueMin, Last: +c.ariaValueMax }); })($("charts"))`)), &box))
	x := func(frame int) float64 { return box.X + box.Width*(float64(frame)-box.First)/(box.Last-box.First) }
	b.Do(chromedp.MouseEvent("mousePressed", x(from), box.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent("mouseMoved", x(to), box.Y, chromedp.ButtonLeft),
		chromedp.MouseEvent("mouseReleased", x(to), box.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

func pictures(b browser.Tab, name string) {
	for i := 0; os.Getenv("PAGE_PICTURES") != "" && i < 4; i++ {
		width := []int64{640, 1280}[i/2]
		b.Resize(width, 900)
		b.Click("#theme")
		b.Picture(fmt.Sprint(name, "-", width, "-", b.Eval("document.documentElement.dataset.theme")))
	}
}

const (
	skiesShown = `table.s.resources.filter(r => r.name.startsWith("cutscene/sky")).length`
	rangeKinds = `[...document.querySelectorAll("#range h3")].map(h => h.textContent).join("; ")`
	markIsSeen = `(m => m.cy.baseVal.value > 0 && m.cx.baseVal.value < $("charts").clientWidth)(document.querySelector("circle.top"))`
)

func TestFramesInBrowser(t *testing.T) {
	chromium := browser.Open(t)

	t.Run("the peak opens first", func(t *testing.T) {
		b := chromium.In(t)
		trace := spike(t, 2000, 1234, 1254)
		open(b, pageOf(trace, reportfile.Peak, nil))
		b.Is(skiesShown, "8")
		b.Is(`$("note").textContent.includes("those of the peak: frame 1,234 of 2,000.")`, "true")
		b.Want("#range h2", "What made the peak")
		b.Is(rangeKinds, "Made 8 resources, +128.0 MiB")
		pictures(b, "peak")
		b.Click("#range summary")
		b.Click("#range p button")
		b.Want("#detail b", "cutscene/sky0")
		typeFrame(b, "frame", 1240)
		showsMoment(t, b, trace, 1240)
		b.Want("#detail b", "cutscene/sky0")
	})

	t.Run("a peak inside a frame", func(t *testing.T) {
		b := chromium.In(t)
		for _, frame := range []int{1, 700} {
			trace := spike(t, 1000, frame, frame)
			open(b, pageOf(trace, reportfile.Peak, nil))
			b.Is(skiesShown, "8")
			b.Is(`$("moment").textContent.replace(/, at.*:/, "")`, fmt.Sprintf("inside frame %d the peak", frame))
			b.Is(markIsSeen, "true")
			b.Is(`document.querySelector("text.top").textContent === "peak " + size(table.s.budgets[0].peak)`, "true")
			showsMoment(t, b, trace, reportfile.Peak)
		}
		typeFrame(b, "from", 600)
		typeFrame(b, "frame", 800)
		b.Is(rangeKinds, "Made and released again 8 resources, 128.0 MiB")
	})

	t.Run("pointer and keys", func(t *testing.T) {
		b := chromium.In(t)
		open(b, pageOf(spike(t, 100, 40, 60), 10, nil))
		b.Is(`[table.s.frame, $("range").textContent]`, "10,")
		drag(b, 50, 50)
		b.Is("[table.s.frame, "+skiesShown+"]", "50,8")
		drag(b, 80, 50)
		b.Is(rangeKinds, "Released 8 resources, −128.0 MiB")
		b.Is(`[$("from").value, $("frame").value]`, "50,80")
		b.Press("#charts", "p"+kb.ArrowLeft)
		b.Is("[table.s.frame, "+skiesShown+"]", "39,0")
		shifted := func(key string) { b.Do(chromedp.KeyEvent(key, chromedp.KeyModifiers(8))) }
		shifted(kb.ArrowRight)
		b.Is(rangeKinds, "Made 8 resources, +128.0 MiB")
		shifted(kb.Home)
		shifted(kb.ArrowRight)
		b.Is(`[$("from").value, $("frame").value]`, "2,39")
		b.Press("", kb.Escape)
		b.Is(`[$("range").textContent, document.activeElement.id]`, ",charts")
	})

	t.Run("a frame is that of the report", func(t *testing.T) {
		b := chromium.In(t)
		for trace, frames := range map[string][]int{
			churn(t, 150, nil): {150, 1, 61, 62, 99, 33}, watched(t): {1, 4, 5, 6, 9},
			"../../../testdata/v1/run.trace": {1, 2, 3}, "../../../testdata/v2/run.trace": {1, 2, 3},
			"../../../testdata/v1/run/opengl.trace": nil, "../../../testdata/v1/run/vulkan.trace": nil,
		} {
			open(b, pageOf(trace, reportfile.Peak, nil))
			showsMoment(t, b, trace, reportfile.Peak)
			for _, frame := range frames {
				typeFrame(b, "frame", frame)
				showsMoment(t, b, trace, reportfile.Moment(frame))
			}
		}
	})

	t.Run("a program without frames", func(t *testing.T) {
		b := chromium.In(t)
		open(b, pageOf(frameless(t), reportfile.Peak, nil))
		b.Is(rangeKinds, "Made 1 resource, +16.0 MiB")
		pictures(b, "frameless")
		b.Press("#charts", kb.End)
		b.Is(skiesShown, "0")
	})

	t.Run("what grew", func(t *testing.T) {
		b := chromium.In(t)
		open(b, pageOf(watched(t), 9, nil))
		typeFrame(b, "from", 2)
		b.Is(rangeKinds, "Grew 1 resource, +7.0 MiB; Made and released again 2 resources, 96.0 MiB")
		pictures(b, "watched")
	})

	t.Run("very many resources", func(t *testing.T) {
		b, trace := chromium.In(t), crowd(t)
		const totals = `[...$("totals").querySelectorAll("dd")].slice(0, 2).map(e => e.title || e.textContent).join(" in ")`
		s := must(reportfile.OpenAt(trace, 2))
		var bytesInAll uint64
		for _, r := range s.Resources {
			bytesInAll += r.Bytes
		}
		check := func() {
			t.Helper()
			b.Is("[table.s.bytes, table.s.resources.length, table.rows[0].name]", fmt.Sprint(bytesInAll, ",100002,late"))
			b.Is(totals+`.replace(/.* in /, "")`, "100,501 resources")
			b.Is(`[$("note").textContent.includes(" 500 of the smaller"), $("crumbs").textContent.endsWith("in 100,501 resources")]`, "true,true")
		}
		open(b, pageOf(trace, 2, nil))
		check()
		b.Want("#charts > svg:last-child", "123")
		typeFrame(b, "from", 1)
		b.Is(rangeKinds, "Made 301 resources, +1.1 MiB")
		b.Eval(`goTo(stepOf(3), stepOf(2)); ""`)
		b.Is(rangeKinds, "Released 100 resources, −25.0 KiB")

		var html bytes.Buffer
		s.Resources, bytesInAll = s.Resources[:len(s.Resources)-1], bytesInAll-256
		must(0, page.Write(&html, s))
		open(b, html.Bytes())
		b.Is("[table.s.bytes, table.s.resources.length, tally(table.s.resources)]", fmt.Sprint(bytesInAll, ",100001,100500"))
		b.Is(`$("findings").querySelector("summary > .dim").textContent.endsWith(" and 100,398 more")`, "true")
		b.Is(`$("hint").textContent.includes("RESMGR_TRACE")`, "true")
	})

	t.Run("a long trace keeps fewer frames", func(t *testing.T) {
		b := chromium.In(t)
		trace := churn(t, 600, nil)
		h := must(reportfile.ReadHistory(bytes.NewReader(must(os.ReadFile(trace))), 333, 500_000))
		if h.Stride < 2 || h.Size() > 500_000 {
			t.Fatalf("one frame in %d takes %d bytes", h.Stride, h.Size())
		}
		open(b, pageOf(trace, 333, h))
		b.Is(fmt.Sprintf(`$("hint").textContent.includes("one frame in %d")`, h.Stride), "true")
		showsMoment(t, b, trace, 333)
		b.Click("#to-peak")
		showsMoment(t, b, trace, reportfile.Peak)
		typeFrame(b, "frame", 511)
		showsMoment(t, b, trace, reportfile.Moment((510/h.Stride+1)*h.Stride))
		b.Is(`[...document.querySelectorAll(".budget .bar")].at(-1).style.getPropertyValue("--c") === colorOf("world")`, "true") // its budget is "World"
		drag(b, 200, 400)
		pictures(b, "long")
	})
}

// crowd is a program with more buffers than a page lists. It makes a large one after them, and leaks most.
func crowd(t *testing.T) string {
	var all []resmgr.Buffer
	return record(t, resmgr.Options{}, 3, func(m *resmgr.Manager, frame int) {
		for len(all) < []int{100_200, 100_500, 0}[frame-1] {
			all = append(all, buffer(m, fmt.Sprint("prop", len(all)), 256))
		}
		if frame == 2 {
			buffer(m, "late", MiB)
		}
		for i := 0; frame == 3 && i < 100; i++ {
			must(0, m.Release(all[100_000+i]))
		}
	}, nil)
}

// level is a program that ends with so many resources. Four in each frame are written, and one is made again.
func level(b *testing.B, frames, resources int) string {
	var all []resmgr.Buffer
	return record(b, resmgr.Options{}, frames, func(m *resmgr.Manager, frame int) {
		one := func(i int) resmgr.Buffer {
			return buffer(m, fmt.Sprintf("world/zone%d/props/mesh%d.vertices", i%40, i), uint64(1+i*7919%64)<<10)
		}
		for len(all) < resources*frame/frames {
			all = append(all, one(len(all)))
		}
		i := frame * 31 % len(all)
		must(0, m.Release(all[i]))
		all[i] = one(i)
		for i := range min(4, len(all)) {
			must(0, m.WriteBuffer(all[i], 0, []byte{byte(frame), 1, 2, 3}))
		}
	}, nil)
}

// BenchmarkWritePage shows by its time for a frame that the cost is linear.
func BenchmarkWritePage(b *testing.B) {
	for _, frames := range []int{2500, 10_000, 40_000} {
		b.Run(strconv.Itoa(frames), func(b *testing.B) {
			trace, size := level(b, frames, 2*frames), 0
			for b.Loop() {
				size = len(pageOf(trace, reportfile.Peak, nil))
			}
			b.ReportMetric(float64(size)/1e6, "MB")
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*frames), "µs/frame")
		})
	}
}

// BenchmarkUsePage times the page of 10,000 frames and 20,000 resources, until the browser has drawn it.
func BenchmarkUsePage(b *testing.B) {
	html, tab := pageOf(level(b, 10_000, 20_000), reportfile.Peak, nil), browser.Open(b)
	timed := func(start, action string) float64 {
		return must(strconv.ParseFloat(tab.Eval(`new Promise(done => { const start = `+start+`; `+action+`;
		  requestAnimationFrame(() => setTimeout(() => done(String(performance.now() - start)))); })`), 64))
	}
	var opens, changes []float64
	for b.Loop() {
		open(tab, html)
		opens = append(opens, timed("0", ""))
		tab.Is("[table.s.resources.length, travel.stride]", "20000,1")
		for _, frame := range []int{9999, 9000, 9998, 9500, 10_000} {
			changes = append(changes, timed("performance.now()", fmt.Sprintf("goTo(stepOf(%d))", frame)))
		}
	}
	b.ReportMetric(float64(len(html))/1e6, "MB")
	b.ReportMetric(slices.Sorted(slices.Values(opens))[len(opens)/2], "ms/open")
	b.ReportMetric(slices.Sorted(slices.Values(changes))[len(changes)/2], "ms/frame")
	b.ReportMetric(slices.Max(changes), "ms/slowest-frame")
}
