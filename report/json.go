package report

import (
	"io"

	"github.com/resmgr/resmgr/internal/base/text"
)

// WriteJSON writes s in the format of the current Schema, as a stream. Lists are never null.
func (s *Snapshot) WriteJSON(w io.Writer) error {
	out := *s
	out.Schema = Schema
	if s.Sizes != nil {
		sizes := *s.Sizes
		sizes.WithinMargin = list(sizes.WithinMargin)
		out.Sizes = &sizes
	}
	if s.Run != nil {
		run := *s.Run
		run.Command, run.Calls, run.AliveAtExit = list(run.Command), list(run.Calls), list(run.AliveAtExit)
		for i, l := range run.AliveAtExit {
			run.AliveAtExit[i].Names, run.AliveAtExit[i].Stack = list(l.Names), list(l.Stack)
		}
		out.Run = &run
	}
	return text.WriteJSON(w, &out)
}

// list returns a copy that is not nil.
func list[T any](s []T) []T { return append([]T{}, s...) }
