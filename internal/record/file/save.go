// Package file reads a snapshot from any file that holds one, and writes it in the format that a name suggests.
package file

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/resmgr/resmgr/internal/base/whole"
	page "github.com/resmgr/resmgr/internal/record/html"
	"github.com/resmgr/resmgr/report"
)

var formatOfExtension = map[string]string{".txt": "text", ".json": "json", ".html": "html", ".htm": "html", ".csv": "csv", ".pprof": "pprof", ".gz": "pprof"}

// FormatOf returns the format that a file's name suggests, as --format names it, or else "".
func FormatOf(path string) string { return formatOfExtension[strings.ToLower(filepath.Ext(path))] }

// Save writes text or a page to a name that suggests it, and JSON to any other:
// every Manager links this, and should not link the other formats too.
func Save(path string, s *report.Snapshot) error {
	write := s.WriteJSON
	switch FormatOf(path) {
	case "text":
		write = s.WriteText
	case "html":
		write = func(w io.Writer) error { return page.Write(w, s) }
	}
	if err := whole.Write(path, 0o666, write); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}
