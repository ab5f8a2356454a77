package view

import (
	"bytes"
	"cmp"
	"io"
	"net/http"

	page "github.com/resmgr/resmgr/internal/record/html"
	"github.com/resmgr/resmgr/report"
)

var served = map[string]struct {
	mediaType, download string
	write               func(io.Writer, *report.Snapshot) error
}{
	"html":  {"text/html; charset=utf-8", "", page.WriteLive},
	"data":  {"application/json", "", page.WriteData},
	"json":  {"application/json", "", func(w io.Writer, s *report.Snapshot) error { return s.WriteJSON(w) }},
	"text":  {"text/plain; charset=utf-8", "", func(w io.Writer, s *report.Snapshot) error { return s.WriteText(w) }},
	"csv":   {"text/csv; charset=utf-8", "resources.csv", WriteCSV},
	"pprof": {"application/octet-stream", "vram.pb.gz", WritePprof},
}

// Handler serves the page of a running program, and with the query
// "?format=" and json, text, csv or pprof, that form. It ignores the path, so
// it can be mounted anywhere.
//
// It calls snapshot once for each request, on that request's goroutine; a
// Manager's Snapshot method will do. Anyone who reaches the handler sees the
// program's names and source paths, so serve it on localhost.
func Handler(snapshot func() *report.Snapshot) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, "only GET and HEAD are allowed", http.StatusMethodNotAllowed)
			return
		}
		format, ok := served[cmp.Or(r.URL.Query().Get("format"), "html")]
		if !ok {
			http.Error(w, "unknown format: use html, json, text, csv or pprof", http.StatusBadRequest)
			return
		}
		s := snapshot()
		if s == nil {
			http.Error(w, errNoSnapshot.Error(), http.StatusServiceUnavailable)
			return
		}
		var body bytes.Buffer
		if err := format.write(&body, s); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		h := w.Header()
		h.Set("Content-Type", format.mediaType)
		h.Set("Cache-Control", "no-store")
		h.Set("X-Content-Type-Options", "nosniff")
		if format.download != "" {
			h.Set("Content-Disposition", "attachment; filename="+format.download)
		}
		_, _ = body.WriteTo(w) // it fails only if the client has gone
	})
}
