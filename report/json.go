package report

import (
	"bufio"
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
	out.Resources = []Resource{}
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
	var rest bytes.Buffer
	if err := text.WriteJSON(&rest, &out); err != nil {
		return err
	}
	return writeWithResources(w, rest.Bytes(), s.Resources)
}

// writeWithResources fills in a report's empty list of resources one at a time, so that a long one is never in memory as text.
func writeWithResources(w io.Writer, report []byte, resources []Resource) error {
	const opening = "\n  \"resources\": [" // no string has a line break, and no other field of that name this indent
	at, out := bytes.Index(report, []byte(opening))+len(opening), bufio.NewWriter(w)
	_, _ = out.Write(report[:at]) // an error stays for Flush
	var (
		row bytes.Buffer
		r   Resource
	)
	enc := json.NewEncoder(&row)
	enc.SetIndent("    ", "  ")
	enc.SetEscapeHTML(false)
	for i := range resources {
		r = resources[i]
		r.Aliases = list(r.Aliases)
		row.Reset()
		row.WriteString("\n    ")
		if err := enc.Encode(&r); err != nil {
			return err
		}
		if row.Truncate(row.Len() - 1); i < len(resources)-1 {
			row.WriteString(",")
		} else {
			row.WriteString("\n  ")
		}
		_, _ = out.Write(row.Bytes())
	}
	_, _ = out.Write(report[at:])
	return out.Flush()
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
