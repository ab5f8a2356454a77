package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/resmgr/resmgr/internal/base/text"
)

// Run is what `resmgr run` adds to the report of a program that it has watched. The budgets' use,
// the heaps, blocks and resources of such a report are those of the program's fullest moment.
type Run struct {
	Command []string `json:"command"`
	Ended   string   `json:"ended"` // how, for people; empty while it runs
	// Status is its exit status, or 128 plus the number of the Signal that killed it. Both are 0 while it runs.
	Status int `json:"status"`
	Signal int `json:"signal"`
	// Processes is how many used an API.
	Processes int         `json:"processes"`
	Calls     []CallCount `json:"calls"` // by name
	// AliveAtExit is what was never destroyed, and neither was its device or context. Largest first.
	AliveAtExit []Leak `json:"alive_at_exit"`
	Suppressed  int    `json:"suppressed"` // objects that would be among the Leaks or AliveAtExit
	Refused     int    `json:"refused"`    // calls that --enforce failed
	// Objects counts, by kind, those that have no row since only the driver knows their size.
	Objects []ObjectCount `json:"objects,omitempty"`
	// NotChecked is what the report says nothing about.
	NotChecked []Unchecked `json:"not_checked,omitempty"`
	// Modules are the files in which some call has no line, and whose debug files can supply it later.
	Modules []Module `json:"modules,omitempty"`
}

// Module is a program or a library, as it was when it ran.
type Module struct {
	Path    string `json:"path"`
	BuildID string `json:"build_id"` // in hexadecimal
}

// ObjectCount is how many objects of one kind a program made and destroyed, such as views or pipelines.
type ObjectCount struct {
	Kind      Kind `json:"kind"`
	Made      int  `json:"made"`
	Destroyed int  `json:"destroyed"`
	Peak      int  `json:"peak"` // the most that were not yet destroyed
}

// Unchecked is something that a program did, and that could not be checked.
type Unchecked struct {
	What  string `json:"what"`  // for people
	Count int    `json:"count"` // of the objects concerned, or 0 if that is not known
}

// CallCount is how often a program called one of an API's functions.
type CallCount struct {
	Name  string `json:"name"`
	Count uint64 `json:"count"`
}

// takingMemory leaves out of the resources a watched program's memory that is all bound.
func (s *Snapshot) takingMemory() []*Resource {
	return s.resourcesThat(func(r *Resource) bool { return s.Run == nil || r.Kind != Memory || r.Bytes > 0 })
}

func (s *Snapshot) runRows() (rows [][]string) {
	r := s.Run
	if r == nil {
		return nil
	}
	command := text.Name(strings.Join(r.Command, " "))
	if r.Processes > 1 {
		command += fmt.Sprintf(" (%d processes used the GPU)", r.Processes)
	}
	rows = append(rows, []string{"Program", command})
	if r.Ended != "" {
		rows = append(rows, []string{"Ended", text.Escape(r.Ended)})
	} else if s.CutOff {
		rows = append(rows, []string{"Cut off", "the trace ends before the program did"})
	}
	if r.Refused > 0 {
		rows = append(rows, []string{"Refused", text.Count(r.Refused, "call") + ", for want of memory on the target"})
	}
	return rows
}

func (r *Run) callText() string {
	if r == nil {
		return ""
	}
	rows := [][]string{{"times", "function"}}
	for _, c := range largestFirst(r.Calls, func(c CallCount) uint64 { return c.Count })[:min(len(r.Calls), mostFunctions)] {
		rows = append(rows, []string{strconv.FormatUint(c.Count, 10), text.Escape(c.Name)})
	}
	return section("Calls", "rl", rows) + text.More(len(r.Calls)-mostFunctions)
}

func (r *Run) objectText() string {
	if r == nil {
		return ""
	}
	rows := [][]string{{"made", "destroyed", "peak", "kind"}}
	for _, c := range r.Objects {
		rows = append(rows, []string{strconv.Itoa(c.Made), strconv.Itoa(c.Destroyed), strconv.Itoa(c.Peak), text.Escape(string(c.Kind))})
	}
	return section("Objects of unknown size", "rrrl", rows)
}

// sizeless reports whether objects of a kind are only counted.
func (r *Run) sizeless(kind Kind) bool {
	return r != nil && slices.ContainsFunc(r.Objects, func(c ObjectCount) bool { return c.Kind == kind })
}

func (r *Run) uncheckedText() string {
	if r == nil || len(r.NotChecked) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("Not checked\n")
	for _, u := range r.NotChecked {
		out.WriteString("  " + text.Escape(u.What))
		if u.Count > 0 {
			fmt.Fprintf(&out, " (%s)", text.Count(u.Count, "object"))
		}
		out.WriteString("\n")
	}
	return out.String()
}

func (s *Snapshot) aliveText() string {
	if s.Run == nil {
		return ""
	}
	return s.leakList(s.Run.AliveAtExit, "object", "alive at exit, with their device or context")
}

// contentSeen is false for a watched program that was not seen to upload anything.
func (s *Snapshot) contentSeen() bool { return s.Run == nil || s.Transfers.Uploaded > 0 }

// cleanText says what an empty list of leaks does not.
func (s *Snapshot) cleanText() string {
	if s.Run == nil {
		return ""
	}
	var lines string
	if len(s.Leaks) == 0 && s.Run.Ended != "" && !s.CutOff {
		lines = "No leaks\n"
	}
	if n := s.Run.Suppressed; n > 0 {
		lines += text.Count(n, "object") + " suppressed\n"
	}
	return lines
}
