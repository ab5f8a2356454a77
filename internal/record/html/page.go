// Package html writes a snapshot as one HTML file that needs no network. The
// library imports it, so it must not import net/http.
//
// The snapshot enters the page only as JSON, and the scripts put its strings
// only in text nodes. The page's policy lets nothing else run or load.
package html

import (
	"bytes"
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
func Write(w io.Writer, s *report.Snapshot) error { return write(w, dataOf(s, false), false) }

// WriteLive writes a page that can refresh itself from "?format=data" at its
// own address, where WriteData must answer.
func WriteLive(w io.Writer, s *report.Snapshot) error { return write(w, dataOf(s, true), true) }

// Cell is one level's report under one profile.
type Cell struct {
	Level, Profile string
	Verdict        string
	Report         *report.Snapshot
}

// WriteTable writes the page of a table that has a row for each level.
func WriteTable(w io.Writer, rows [][]Cell) error {
	type cell struct {
		Level   string `json:"level"`
		Verdict string `json:"verdict"`
		Report  *data  `json:"report"`
	}
	table := make([][]cell, len(rows))
	for i, row := range rows {
		for _, c := range row {
			table[i] = append(table[i], cell{c.Level, c.Verdict, dataOf(c.Report, false)})
		}
	}
	return write(w, table, false)
}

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

func write[T any](w io.Writer, shown T, live bool) error {
	var data bytes.Buffer
	if err := json.NewEncoder(&data).Encode(shown); err != nil {
		return err
	}
	connect := "'none'"
	if live {
		connect = "'self'"
	}
	style := asset("page.css")
	script := asset("dom.js", "life.js", "summary.js", "findings.js", "history.js", "range.js", "timeline.js", "treemap.js", "flame.js", "scope.js", "blocks.js", "residency.js", "table.js", "levels.js", "theme.js", "live.js", "main.js")
	_, err := fmt.Fprintf(w, layout, live, connect, Digest(style), Digest(script), style, asset("body.html"), data.Bytes(), script)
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

// WriteData writes what the page shows, as JSON that is safe inside a script element.
func WriteData(w io.Writer, s *report.Snapshot) error {
	return json.NewEncoder(w).Encode(dataOf(s, true))
}

// data has resources as rows without keys, which takes a third of the room; main.js names their columns.
type data struct {
	report.Snapshot
	Rows  [][]any `json:"resources"`
	Leaks []leak  `json:"leaks"`
}

// leak has only the names that findings.js shows.
type leak struct {
	report.Leak
	MoreNames int `json:"more_names,omitempty"`
}

const mostNames = 201

// dataOf adds the IDs to a live page, which follows a resource by them through other snapshots.
func dataOf(s *report.Snapshot, live bool) *data {
	d := &data{Snapshot: *s, Rows: [][]any{}}
	var (
		small gatherer
		shown []*report.Resource
	)
	for i := range s.Resources {
		if r := &s.Resources[i]; small.add(r, small.hasRoom(r.Bytes)).group == ownRow {
			shown = append(shown, r)
		}
	}
	listed := len(shown)
	for i := range small.groups {
		shown = append(shown, small.resource(int32(i)))
	}
	for i, rank := range nameRanks(len(shown), func(i int) string { return shown[i].Name }) {
		members := 0
		if i >= listed {
			members = small.groups[i-listed].count
		}
		row := rowOf(shown[i], rank, members)
		if live && members == 0 {
			row[idColumn] = shown[i].ID
		}
		d.Rows = append(d.Rows, row)
	}
	for _, l := range s.Leaks {
		more := max(len(l.Names)-mostNames, 0)
		l.Names = l.Names[:len(l.Names)-more]
		d.Leaks = append(d.Leaks, leak{l, more})
	}
	return d
}

const idColumn = 23

// rowOf leaves the ID 0, so that a report gives the same page once it has been saved.
// Members is 0 unless the row stands for so many resources.
func rowOf(r *report.Resource, rank, members int) []any {
	row := []any{
		r.Name, r.Aliases, r.Kind, r.Category, r.Where, r.Bytes, r.Estimated, r.Block, r.Offset, r.Stack, r.Uploaded, r.ReadBack, r.Evictions,
		r.Format, r.Width, r.Height, r.Depth, r.Layers, r.Faces, r.Samples, r.Levels, r.ResidentLevels, rank, 0, members,
	}
	if r.Virtual != nil || r.Atlas != nil || r.Life != nil {
		row = append(row, r.ContentBytes, r.Virtual, r.Atlas, r.Life)
	}
	return row
}
