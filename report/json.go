package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/resmgr/resmgr/internal/base/text"
)

// WriteJSON writes s in the format of the current Schema. Lists are never null.
func (s *Snapshot) WriteJSON(w io.Writer) error {
	out := *s
	out.Schema = Schema
	out.Budgets = list(s.Budgets)
	out.Reserved = list(s.Reserved)
	out.Heaps, out.Blocks, out.Timeline = list(s.Heaps), list(s.Blocks), list(s.Timeline)
	out.Stacks = list(s.Stacks)
	for i, frames := range out.Stacks {
		out.Stacks[i] = list(frames)
	}
	out.Resources = list(s.Resources)
	for i, r := range out.Resources {
		out.Resources[i].Aliases = list(r.Aliases)
	}
	out.Allocators = list(s.Allocators)
	out.Duplicates = list(s.Duplicates)
	for i, d := range out.Duplicates {
		out.Duplicates[i].Names, out.Duplicates[i].Stack = list(d.Names), list(d.Stack)
	}
	out.Leaks = leakLists(s.Leaks)
	out.Findings = list(s.Findings)
	for i, f := range out.Findings {
		out.Findings[i].Names, out.Findings[i].Stack = list(f.Names), list(f.Stack)
	}
	out.Advice = list(s.Advice)
	for i, a := range out.Advice {
		out.Advice[i].Changes = list(a.Changes)
	}
	out.Files, out.Failed, out.Unread = list(s.Files), list(s.Failed), list(s.Unread)
	out.Scenes = list(s.Scenes)
	if s.Sizes != nil {
		sizes := *s.Sizes
		sizes.WithinMargin = list(sizes.WithinMargin)
		out.Sizes = &sizes
	}
	if s.Run != nil {
		run := *s.Run
		run.Command, run.Calls, run.AliveAtExit = list(run.Command), list(run.Calls), leakLists(run.AliveAtExit)
		out.Run = &run
	}
	return text.WriteJSON(w, &out)
}

func leakLists(leaks []Leak) []Leak {
	leaks = list(leaks)
	for i, l := range leaks {
		leaks[i].Names, leaks[i].Stack = list(l.Names), list(l.Stack)
	}
	return leaks
}

// list returns a copy that is not nil.
func list[T any](s []T) []T { return append([]T{}, s...) }

// ReadJSON reads what WriteJSON wrote. It passes over fields that it does not
// know, and refuses a report that is damaged, foreign or of a newer Schema.
func ReadJSON(r io.Reader) (*Snapshot, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, fmt.Errorf("reading the report: %w", err)
	}
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
	if len(data) == 0 {
		return nil, errors.New("the report is empty")
	}
	if data[0] != '{' {
		return nil, errors.New("not a resmgr report: it is not a JSON object")
	}
	// The schema is judged first, since a newer one may give any field another type.
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		return nil, fmt.Errorf("the report is damaged or cut off: %w", err)
	}
	var schema int
	if json.Unmarshal(fields["schema"], &schema) != nil || schema < 1 {
		return nil, errors.New(`not a resmgr report: it has no "schema" number`)
	}
	if schema > Schema {
		return nil, fmt.Errorf("the report has schema %d, and this resmgr reads up to %d: use a newer resmgr", schema, Schema)
	}
	for _, name := range []string{"device", "budgets", "resources"} {
		if fields[name] == nil {
			return nil, fmt.Errorf("not a resmgr report: it has no %q", name)
		}
	}
	s := new(Snapshot)
	if err := json.Unmarshal(data, s); err != nil {
		return nil, fmt.Errorf("the report is damaged: %w", err)
	}
	return s, nil
}
