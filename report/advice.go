package report

import (
	"fmt"
	"strings"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
)

// AdviceKind names a way to take less memory.
type AdviceKind string

// The kinds of advice.
const (
	Share    AdviceKind = "share"
	Compress AdviceKind = "compress"
	DropMips AdviceKind = "drop-mips"
	Geometry AdviceKind = "geometry"
	// Combined is several of the others together.
	Combined AdviceKind = "combined"
)

// Advice is one set of changes to the assets, to be made instead of any other.
type Advice struct {
	Kind    AdviceKind `json:"kind"`
	Fits    bool       `json:"fits"`    // once the changes are made
	Saves   uint64     `json:"saves"`   // of the resources' bytes
	Changes []Change   `json:"changes"` // the largest saving first
	// Rules is TOML that makes the changes, to be added to the end of the profile. What no rule can do is in its comments.
	Rules string `json:"rules"`
}

// Change is what to do to one resource.
type Change struct {
	Name   string `json:"name"`
	SameAs string `json:"same_as"` // a resource to use in its place, or empty
	Format string `json:"format"`  // a format to store it in, or empty
	// DropLevels is how many of its top levels to drop, which leaves it Width by Height.
	DropLevels int    `json:"drop_levels"`
	Width      int    `json:"width"`
	Height     int    `json:"height"`
	Saves      uint64 `json:"saves"`
	// These ask for geometry to be exported again: with 16-bit indices where they suffice, and with quantised attributes.
	Indices16 bool `json:"indices_16"`
	Quantise  bool `json:"quantise"`
}

// String says in one line what to do, and what comes of it.
func (a Advice) String() string {
	n := len(a.Changes)
	what := "Change " + text.Count(n, "resource") + " in several ways"
	switch a.Kind {
	case Share:
		what = "Share " + text.Count(n, "duplicate")
	case Compress:
		what = "Compress " + text.Count(n, "texture")
	case DropMips:
		what = "Drop top mips of " + text.Count(n, "texture")
	case Geometry:
		what = "Export the geometry of " + text.Count(n, "buffer") + " again"
	}
	outcome := "and fits"
	if !a.Fits {
		outcome = "which is not enough"
	}
	return fmt.Sprintf("%s: saves %s, %s", what, bytesize.Format(a.Saves), outcome)
}

func (c Change) action() string {
	var parts []string
	if c.SameAs != "" {
		parts = append(parts, "use "+text.Escape(c.SameAs))
	}
	if c.Format != "" {
		parts = append(parts, "as "+text.Escape(c.Format))
	}
	if c.DropLevels > 0 {
		parts = append(parts, fmt.Sprintf("drop %s, to %dx%d", text.Count(c.DropLevels, "level"), c.Width, c.Height))
	}
	if c.Indices16 {
		parts = append(parts, "16-bit indices")
	}
	if c.Quantise {
		parts = append(parts, "quantise attributes")
	}
	return strings.Join(parts, "; ")
}

func (s *Snapshot) adviceText() string {
	if len(s.Advice) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("Ways to make it fit, each on its own\n")
	for _, a := range s.Advice {
		var rows [][]string
		for _, c := range a.Changes[:min(len(a.Changes), mostChanges)] {
			rows = append(rows, []string{bytesize.Format(c.Saves), c.action(), text.Name(c.Name)})
		}
		fmt.Fprintf(&out, "  %v\n%s", a, text.Table("    ", "rll", rows))
		if rest := text.More(len(a.Changes) - len(rows)); rest != "" {
			out.WriteString("  " + rest)
		}
		if !a.Fits || a.Rules == "" {
			continue
		}
		if strings.Contains(a.Rules, "[[rules]]") {
			out.WriteString("    Add to the end of the profile:\n")
		}
		for line := range strings.Lines(a.Rules) {
			out.WriteString("      " + text.Escape(strings.TrimSuffix(line, "\n")) + "\n")
		}
	}
	return out.String()
}
