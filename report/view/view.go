// Package view shows a [report.Snapshot] as an HTML page, a pprof profile or
// CSV, and serves those of a running program over HTTP.
package view

import (
	"errors"
	"io"

	page "github.com/resmgr/resmgr/internal/record/html"
	"github.com/resmgr/resmgr/report"
)

// WriteHTML writes one page that holds all that it needs, and uses no network.
func WriteHTML(w io.Writer, s *report.Snapshot) error {
	if s == nil {
		return errNoSnapshot
	}
	return page.Write(w, s)
}

var errNoSnapshot = errors.New("there is no snapshot")

// stackOf returns the calls that made r. A snapshot from a file may lack them.
func stackOf(s *report.Snapshot, r *report.Resource) []report.Frame {
	if r.Stack < 0 || r.Stack >= len(s.Stacks) {
		return nil
	}
	return s.Stacks[r.Stack]
}
