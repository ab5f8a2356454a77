package file

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

type pipe struct{ io.Reader }

func (pipe) Seek(int64, int) (int64, error) { return 0, errors.New("illegal seek") }

func TestAPipeGivesOnlyWhatTakesOnePass(t *testing.T) {
	for _, c := range []struct {
		state string
		at    Moment
		fails bool
	}{
		{`{"frame": 1}`, End, false},
		{`{"frame": 1}`, Peak, true},
		{`{"frame": 1}`, 1, true},
		{`{"run": {"ended": "exit status 0"}}`, End, true}, // a watched program is shown at its fullest
	} {
		var file bytes.Buffer
		w := trace.NewWriter(&trace.Sink{Writer: &file})
		w.Frame(&report.Sample{Frame: 1})
		w.Text(trace.State, 0, c.state)
		w.Flush()
		if _, err := read(pipe{&file}, c.at); (err != nil) != c.fails || c.fails && !strings.Contains(err.Error(), "save it to a file") {
			t.Errorf("%s at %d: got %v", c.state, c.at, err)
		}
	}
}
