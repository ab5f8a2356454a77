// Package interpose is `resmgr run`: it starts a program with a Vulkan layer and a GL shim in it, and reports on what they see.
//
// The interposers (package native) write each call to a ring that their process maps (stream). Here, vkwatch and glwatch
// enter those events in the books (account), with stacks that symbols resolves; ebitenwatch finds the stacks of an
// Ebitengine game. The books are a registry and a ledger, as a Manager's are, so that every report, trace and view is
// the usual one.
package interpose

import (
	"io"
	"os"
	"time"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/interpose/symbols"
	"github.com/resmgr/resmgr/report"
)

// Options says what to run, and how to judge it.
type Options struct {
	Command []string
	// The program's standard files. They are files so that it keeps its terminal.
	Stdin, Stdout, Stderr *os.File
	Env                   []string

	Profile budget.Profile
	// Enforce shows the program the profile's limits, and fails what exceeds them or its lease.
	Enforce      bool
	Suppressions *symbols.Suppressions
	// Skip matches the calls of wrappers, whose callers are reported in their place.
	Skip *symbols.Patterns
	// NoPreload leaves OpenGL unwatched, for a program that cannot bear a preloaded library.
	NoPreload bool
	// Thumbnails gives the report small pictures of what was uploaded to textures.
	Thumbnails bool
	Trace      io.Writer // may be nil
	Socket     string    // a daemon's, to take a lease from; empty for none
	Claim      Claim
	Warn       func(message string)
	// Library is the interposers' file, or empty for the one that native.Find gives.
	Library string
}

// Claim is how a run stands in a daemon's pool. A field that is set also goes to the program, as its RESMGR_ variable.
type Claim struct {
	Name     string // by default that of the process that uses the GPU
	Priority int    // by default 1
	Minimum  uint64
}

// Result is how a run went.
type Result struct {
	// Report is nil if the program opened no Vulkan device and no OpenGL context.
	Report *report.Snapshot
	// Incomplete says that some of what it did is missing from the report. Warn has been told why.
	Incomplete bool
	// Status is the program's exit status, or 128 plus the number of the Signal that killed it.
	Status, Signal int
	// OwnTime is the time spent in the interposers, if they were built with RM_TIMING.
	OwnTime time.Duration
}
