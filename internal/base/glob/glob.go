// Package glob is the patterns of a profile's rules. Letter case and the kind of
// slash do not matter, since a team shares its profiles between systems.
package glob

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Valid reports whether glob is well formed and not empty.
func Valid(glob string) bool {
	glob = plain(glob)
	return glob != "" && doublestar.ValidatePattern(glob)
}

// Match reports whether one of the globs matches the end of the path, or of a folder on it.
func Match(globs []string, path string) bool {
	path = plain(path)
	return slices.ContainsFunc(globs, func(glob string) bool {
		// Most globs fail on their plain start, which is much quicker to seek.
		glob = plain(glob)
		if start := glob[:strings.IndexAny(glob+"*", "*?[{")]; !strings.Contains(path, strings.TrimSuffix(start, "/")) {
			return false
		}
		glob = "**/" + glob
		return doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**/*", path)
	})
}

// Quote returns a glob in which every character of a path stands for itself.
func Quote(path string) string { return quoter.Replace(path) }

var quoter = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]", "}", "[}]")

// Choices returns the product of the numbers of alternatives in a glob's braces, or most if that
// is less. Matching may try every one of them.
func Choices(glob string, most int) int {
	product := 1
	var open []int // the alternatives so far in each pair of braces that has not closed
	for _, c := range glob {
		switch last := len(open) - 1; {
		case c == '{':
			open = append(open, 1)
		case c == ',' && last >= 0:
			product = product / open[last] * (open[last] + 1)
			open[last]++
		case c == '}' && last >= 0:
			open = open[:last]
		}
		if product >= most {
			return most
		}
	}
	return product
}

func plain(s string) string {
	return strings.Trim(strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(s, `\`, "/")), "./"), "/")
}
