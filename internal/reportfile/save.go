// Package reportfile reads a snapshot from any file that holds one, and writes it in the format that a name suggests.
package reportfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/resmgr/resmgr/internal/page"
	"github.com/resmgr/resmgr/report"
)

// Save writes text to a name that ends in .txt, a page to .html, and JSON to any other.
func Save(path string, s *report.Snapshot) error {
	f, err := os.Create(path)
	if err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	w, write := bufio.NewWriter(f), s.WriteJSON
	switch strings.ToLower(filepath.Ext(path)) {
	case ".txt":
		write = s.WriteText
	case ".html", ".htm":
		write = func(w io.Writer) error { return page.Write(w, s) }
	}
	if err := errors.Join(write(w), w.Flush(), f.Close()); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}
