package main

import (
	"io"
	"os"

	"github.com/resmgr/resmgr/internal/cli/perfetto"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// perfettoFormat is not among reportWriters, since it is of a whole trace and not of one snapshot.
const perfettoFormat = "perfetto"

// writePerfetto writes the file at path, whose report is end.
func writePerfetto(w, stderr io.Writer, path string, end *report.Snapshot) error {
	end.Resources = nil                                                    // their room is needed to read the trace again
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // a pipe has been drained
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		if _, err := trace.NewReader(file); err == nil {
			return perfetto.WriteTrace(w, file, end)
		}
	}
	notice(stderr, warning, path+" is not a trace saved in a file, so only its peaks, findings and timeline are shown, on a clock that starts at 0")
	return perfetto.WriteSnapshot(w, end)
}
