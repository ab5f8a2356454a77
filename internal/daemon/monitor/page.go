package monitor

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
	page "github.com/resmgr/resmgr/internal/record/html"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page.js
	pageJS string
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
	"none":    func() string { return NoClients },
	"percent": func(part, whole uint64) string { return fmt.Sprintf("%.2f%%", 100*Fraction(part, whole)) },
}).Parse(pageHTML))

// Fraction is how much of a bar is filled, from 0 to 1.
func Fraction(part, whole uint64) float64 { return min(float64(part)/float64(max(whole, 1)), 1) }

func (s *Status) writePage(w io.Writer) error { return pageTemplate.Execute(w, s) }
