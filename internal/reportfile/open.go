package reportfile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/resmgr/resmgr/internal/registry"
	"github.com/resmgr/resmgr/internal/trace"
	"github.com/resmgr/resmgr/report"
)

// Open reads a trace, a JSON report or a VMA JSON dump, whatever the file's name. Errors name the file.
func Open(path string) (*report.Snapshot, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	s, err := read(bufio.NewReader(f))
	if _, named := errors.AsType[*os.PathError](err); err != nil && !named {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return s, err
}

const byteOrderMark = "\uFEFF"

func read(in *bufio.Reader) (*report.Snapshot, error) {
	head, err := in.Peek(in.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch start := bytes.TrimSpace(bytes.TrimPrefix(head, []byte(byteOrderMark))); {
	case trace.Recognizes(head):
		return registry.FoldTrace(in)
	case len(head) == 0:
		return nil, errors.New("the file is empty")
	case !bytes.HasPrefix(start, []byte("{")):
		return nil, errors.New("not a trace, a JSON report or a VMA JSON dump")
	}
	data, err := io.ReadAll(in)
	if err != nil {
		return nil, err
	}
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	var marks struct{ Schema, Total, MemoryInfo json.RawMessage }
	switch err := json.Unmarshal(data, &marks); {
	case err != nil:
		return nil, fmt.Errorf("the file is damaged or cut off: %w", err)
	case marks.Schema == nil && (marks.Total != nil || marks.MemoryInfo != nil):
		return readVMA(data)
	}
	return report.ReadJSON(bytes.NewReader(data))
}
