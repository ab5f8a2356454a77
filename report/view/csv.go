package view

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/report"
)

// WriteCSV writes a heading and a row for each resource. Control characters are
// spelled out, and text that a spreadsheet would run as a formula gets an apostrophe before it.
func WriteCSV(w io.Writer, s *report.Snapshot) error {
	if s == nil {
		return errNoSnapshot
	}
	out := csv.NewWriter(w)
	err := out.Write([]string{
		"name", "aliases", "kind", "category", "where", "bytes", "estimated", "content_bytes", "block", "offset", "uploaded", "read_back",
		"evictions", "format", "width", "height", "depth", "layers", "faces", "samples", "levels", "resident_levels", "created_at",
	})
	big, small := func(n uint64) string { return strconv.FormatUint(n, 10) }, strconv.Itoa
	for i := 0; i < len(s.Resources) && err == nil; i++ {
		r, site := &s.Resources[i], ""
		if stack := stackOf(s, r); len(stack) > 0 {
			site = text.Site(stack[0].File, stack[0].Line)
		}
		err = out.Write([]string{
			cell(r.Name), cell(strings.Join(r.Aliases, " | ")), cell(string(r.Kind)), cell(r.Category), cell(string(r.Where)),
			big(r.Bytes), strconv.FormatBool(r.Estimated), big(r.ContentBytes), big(uint64(r.Block)), big(r.Offset), big(r.Uploaded), big(r.ReadBack),
			small(r.Evictions), cell(r.Format), small(r.Width), small(r.Height), small(r.Depth), small(r.Layers), small(r.Faces),
			small(r.Samples), small(r.Levels), small(r.ResidentLevels), cell(site),
		})
	}
	out.Flush()
	return out.Error()
}

// cell guards what follows a semicolon too, since some locales split cells there.
func cell(s string) string {
	parts := strings.Split(text.EscapeWhole(s), ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, " \"\u00a0\u3000"), "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
