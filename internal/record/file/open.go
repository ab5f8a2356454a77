package file

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// Open reads a trace, a JSON report or a VMA JSON dump, whatever the file's name. Errors name the file.
func Open(path string) (*report.Snapshot, error) { return OpenAt(path, End) }

// OpenAt is Open for a moment of a trace. The other files hold one moment, which is both End and Peak.
func OpenAt(path string, at Moment) (*report.Snapshot, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	s, err := read(f, at)
	if _, named := errors.AsType[*os.PathError](err); err != nil && !named {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return s, err
}

// TableError is the answer for the table that `resmgr check` writes. It has the file's content, since a pipe cannot be read again.
type TableError struct{ JSON []byte }

func (*TableError) Error() string { return "it is a table of levels by profiles, not one report" }

func read(f io.ReadSeeker, at Moment) (*report.Snapshot, error) {
	in := bufio.NewReader(f)
	head, err := in.Peek(in.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	start, _ := io.ReadAll(text.AsUTF8(bytes.NewReader(head)))
	switch {
	case trace.Recognizes(head):
		return readTrace(f, in, at)
	case len(head) == 0:
		return nil, errors.New("the file is empty")
	case !bytes.HasPrefix(bytes.TrimSpace(start), []byte("{")):
		return nil, errors.New("not a trace, a JSON report or a VMA JSON dump")
	case at != End && at != Peak:
		return nil, errors.New("only a trace has frames to choose from")
	}
	return readJSON(text.AsUTF8(in))
}

// readTrace reads f through in, and again from its start for any moment but the end.
func readTrace(f io.ReadSeeker, in io.Reader, at Moment) (*report.Snapshot, error) {
	end, err := registry.FoldTrace(in)
	if err != nil || at == End && (end.Run == nil || end.Run.Ended == "") {
		return end, err
	}
	if at != End {
		end.Resources = nil // the moment's need their room
		return rewind(f, end, at)
	}
	marked := false
	err = walk(f, func(e *trace.Event) error {
		if marked = e.Kind == trace.Fullest; marked {
			return io.EOF
		}
		return nil
	})
	if err != nil || !marked {
		return end, err
	}
	end.Resources = nil
	return fullest(f, end)
}

// readJSON streams a report, and reads the other kinds whole.
func readJSON(in io.Reader) (*report.Snapshot, error) {
	var seen bytes.Buffer
	if isReport(io.TeeReader(in, &seen)) {
		return report.ReadJSON(io.MultiReader(&seen, in))
	}
	if _, err := seen.ReadFrom(in); err != nil {
		return nil, err
	}
	data := seen.Bytes()
	var marks struct{ Schema, Total, MemoryInfo, Levels json.RawMessage }
	switch err := json.Unmarshal(data, &marks); {
	case err != nil:
		return nil, fmt.Errorf("the file is damaged or cut off: %w", err)
	case marks.Schema == nil && (marks.Total != nil || marks.MemoryInfo != nil):
		return readVMA(data)
	case marks.Schema != nil && marks.Levels != nil:
		return nil, &TableError{data}
	}
	return report.ReadJSON(bytes.NewReader(data))
}

// isReport reads a JSON object's fields up to one that only a report has.
func isReport(in io.Reader) bool {
	d := json.NewDecoder(in)
	for _, err := d.Token(); err == nil && d.More(); err = d.Decode(new(json.RawMessage)) {
		switch key, _ := d.Token(); key {
		case "budgets", "blocks", "resources":
			return true
		case "levels", "MemoryInfo", nil:
			return false
		}
	}
	return false
}
