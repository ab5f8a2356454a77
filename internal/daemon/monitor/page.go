package monitor

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"time"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/daemon/wire"
	page "github.com/resmgr/resmgr/internal/record/html"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed patch.js
	patchJS string
	//go:embed page.js
	viewJS string

	pageJS = patchJS + viewJS
)

// pagePolicy lets a browser run the page's own style and script, and nothing else.
var pagePolicy = "default-src 'none'; connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'; " +
	"style-src '" + page.Digest(pageCSS) + "'; script-src '" + page.Digest(pageJS) + "'"

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
	"css":     func() template.CSS { return template.CSS(pageCSS) },
	"js":      func() template.JS { return template.JS(pageJS) },
	"size":    bytesize.Format,
	"name":    text.Name,
	"summary": Summary,
	"state":   State,
	"stopped": stopped,
	"about":   about,
	"trouble": trouble,
	"none":    func() string { return NoClients },
	"percent": func(part, whole uint64) string { return fmt.Sprintf("%.2f%%", 100*Fraction(part, whole)) },
}).Parse(pageHTML))

func stopped(c wire.ClientStatus) bool { return c.State == wire.Stopped }

// about is what a client's row adds when it is open. It includes the columns that a narrow window leaves out.
func about(c wire.ClientStatus) string {
	lines := fmt.Sprintf("priority %d, minimum %s\njoined %s", c.Priority, bytesize.Format(c.Minimum), c.Joined.Local().Format(time.Stamp))
	if c.Resources > 0 || c.Frames > 0 { // a client that has yet to rejoin has told of neither
		lines += fmt.Sprintf("\n%s, frame %d", text.Count(c.Resources, "resource"), c.Frames)
	}
	return lines
}

// trouble counts the clients that need a look, since a long table hides them.
func trouble(clients []wire.ClientStatus) string {
	var halted, unmet int
	for _, c := range clients {
		if stopped(c) {
			halted++
		}
		if c.MinimumUnmet {
			unmet++
		}
	}
	var parts []string
	if halted > 0 {
		parts = append(parts, text.Count(halted, "client")+" stopped")
	}
	if unmet > 0 {
		parts = append(parts, text.Count(unmet, "minimum")+" unmet")
	}
	return strings.Join(parts, ", ")
}

// Fraction is how much of a bar is filled, from 0 to 1.
func Fraction(part, whole uint64) float64 { return min(float64(part)/float64(max(whole, 1)), 1) }

func (s *Status) writePage(w io.Writer) error { return pageTemplate.Execute(w, s) }
