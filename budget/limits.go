package budget

import (
	"bytes"
	"fmt"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/resmgr/resmgr/internal/base/glob"
)

// The limits on a profile's text, which docs/profiles.md states. They are far above any real
// file, and bound work that would otherwise grow much faster than the text.
const (
	maxFileSize     = 1 << 20
	maxDepth        = 16    // of keys, lists and tables within each other
	maxValues       = 10000 // in one file
	maxChain        = 16    // files that extend each other
	maxEntries      = 1024  // categories, and as many reservations
	maxPatternBytes = 1024
	maxPatterns     = 4096 // each counts once for every way to choose within its braces
)

// checkExtent refuses text that is too deep or has too many values. It must
// come before the decoder, which recurses for each part of a key. Bad syntax is left to the decoder.
func checkExtent(data []byte) error {
	var parser unstable.Parser
	var e extent
	for parser.Reset(data); parser.NextExpression(); {
		if err := e.add(parser.Expression(), 0); err != nil {
			return lineError{1 + bytes.Count(data[:e.offset], []byte("\n")), err}
		}
	}
	return nil
}

type extent struct {
	values int
	offset uint32 // of the last key
}

func (e *extent) add(n *unstable.Node, depth int) error {
	if n.Kind == unstable.KeyValue || n.Kind == unstable.Table || n.Kind == unstable.ArrayTable {
		for it := n.Key(); it.Next(); depth++ {
			e.offset = it.Node().Raw.Offset
		}
	}
	if depth > maxDepth {
		return fmt.Errorf("keys and lists are nested above the limit of %d deep", maxDepth)
	}
	if n.Kind == unstable.KeyValue {
		return e.add(n.Value(), depth)
	}
	if e.values++; e.values > maxValues {
		return fmt.Errorf("the file is above the limit of %d values", maxValues)
	}
	if n.Kind == unstable.Array || n.Kind == unstable.InlineTable {
		for it := n.Children(); it.Next(); {
			if err := e.add(it.Node(), depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkCounts counts what a profile has inherited too.
func (p *Profile) checkCounts() error {
	if n := len(p.Categories); n > maxEntries {
		return fmt.Errorf("%d categories are above the limit of %d", n, maxEntries)
	}
	if n := len(p.Reserved); n > maxEntries {
		return fmt.Errorf("%d reservations are above the limit of %d", n, maxEntries)
	}
	patterns := 0
	for _, r := range p.Rules {
		for _, pattern := range r.Match {
			if patterns += glob.Choices(pattern, maxPatterns+1); patterns > maxPatterns {
				return fmt.Errorf("with %.40q the rules are above the limit of %d patterns, where each choice of braces is one", pattern, maxPatterns)
			}
		}
	}
	return nil
}
