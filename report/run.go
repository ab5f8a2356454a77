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
	// Modules are the files in which some call has no line, and whose debug files can supply it later.
	Modules []Module `json:"modules,omitempty"`
}

// Module is a program or a library, as it was when it ran.
type Module struct {
	Path    string `json:"path"`
	BuildID string `json:"build_id"` // in hexadecimal
}

// CallCount is how often a program called one of an API's functions.
type CallCount struct {
	Name  string `json:"name"`
	Count uint64 `json:"count"`
}

// takingMemory leaves out of the resources a watched program's memory that is all bound.
func (s *Snapshot) takingMemory() []Resource {
	if s.Run == nil {
		return s.Resources
	}
	return slices.DeleteFunc(slices.Clone(s.Resources), func(r Resource) bool { return r.Kind == Memory && r.Bytes == 0 })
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

func (s *Snapshot) aliveText() string {
	if s.Run == nil {
		return ""
	}
	return s.leakList(s.Run.AliveAtExit, "object", "alive at exit, with their device or context")
}

// contentSeen is false for a watched program that has uploaded nothing through OpenGL: under Vulkan, content is not seen.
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
