package demo

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/report"
)

const (
	folder         = "internal/cli/demo"
	shownResources = 3
)

// WriteSummary writes as much of Run's report as fits on a screen.
func WriteSummary(w io.Writer, whole *report.Snapshot) error {
	s := *whole
	s.Heaps, s.Blocks = nil, nil
	s.Resources, s.Duplicates, s.Leaks = slices.Clone(s.Resources), slices.Clone(s.Duplicates), slices.Clone(s.Leaks)
	for i := range s.Resources {
		s.Resources[i].Category = "" // which leaves out the table of categories
	}
	for i := range s.Duplicates {
		s.Duplicates[i].Stack = sceneCalls(s.Duplicates[i].Stack)
	}
	for i := range s.Leaks {
		s.Leaks[i].Stack = sceneCalls(s.Leaks[i].Stack)
	}
	if err := s.WriteText(text.Top{Writer: w, N: shownResources}); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\nFor the whole report, as a page: resmgr demo --format html > demo.html\n")
	return err
}

// sceneCalls leaves out the calls of the command that plays the scene, and names files from the repository's top.
func sceneCalls(stack []report.Frame) (calls []report.Frame) {
	for _, f := range stack {
		if strings.Contains(f.Func, "/"+folder+".") {
			calls = append(calls, report.Frame{Func: path.Base(f.Func), File: path.Join(folder, path.Base(f.File)), Line: f.Line})
		}
	}
	return calls
}
