// Package html writes a snapshot as one HTML file that needs no network. The
// library imports it, so it must not import net/http.
//
// The snapshot enters the page only as JSON, and the scripts put its strings
// only in text nodes. The page's policy lets nothing else run or load.
package html

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/resmgr/resmgr/report"
)

//go:embed assets
var assets embed.FS

// Write writes the page of a file.
func Write(w io.Writer, s *report.Snapshot) error { return write(w, s, false) }

// WriteLive writes a page that can refresh itself from "?format=data" at its
// own address, where WriteData must answer.
func WriteLive(w io.Writer, s *report.Snapshot) error { return write(w, s, true) }

const layout = `<!doctype html>
<html lang="en" data-live="%t">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; connect-src %s; style-src '%s'; script-src '%s'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>GPU memory</title>
<style>%s</style>
%s<script type="application/json" id="data">%s</script>
<script>%s</script>
</html>
`

func write(w io.Writer, s *report.Snapshot, live bool) error {
	var data strings.Builder
	if err := WriteData(&data, s); err != nil {
		return err
	}
	connect := "'none'"
	if live {
		connect = "'self'"
	}
	style := asset("page.css")
	script := asset("dom.js", "summary.js", "findings.js", "timeline.js", "treemap.js", "blocks.js", "table.js", "main.js")
	_, err := fmt.Fprintf(w, layout, live, connect, Digest(style), Digest(script), style, asset("body.html"), data.String(), script)
	return err
}

// asset joins files.
func asset(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		data, _ := assets.ReadFile("assets/" + name) // embedded, so it is there
		all.Write(data)
	}
	return all.String()
}

// Digest names an inline script or style in a Content-Security-Policy. A checkout
// may have given it carriage returns, which a browser drops before it compares.
func Digest(source string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(source, "\r\n", "\n")))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// WriteData writes what the page shows, as JSON that is safe inside a script
// element. Resources are rows without keys, which takes a third of the room;
// main.js names their columns.
func WriteData(w io.Writer, s *report.Snapshot) error {
	data := struct {
		report.Snapshot
		Rows [][]any `json:"resources"`
	}{*s, make([][]any, len(s.Resources))}
	ranks := nameRanks(s.Resources)
	for i, r := range s.Resources {
		data.Rows[i] = []any{
			r.Name, r.Aliases, r.Kind, r.Category, r.Where, r.Bytes, r.Estimated, r.Block, r.Offset, r.Stack, r.Uploaded, r.ReadBack, r.Evictions,
			r.Format, r.Width, r.Height, r.Depth, r.Layers, r.Faces, r.Samples, r.Levels, r.ResidentLevels, ranks[i],
		}
	}
	return json.NewEncoder(w).Encode(&data)
}
