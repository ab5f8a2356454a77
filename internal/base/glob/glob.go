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
		glob = "**/" + plain(glob)
		return doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**/*", path)
	})
}

func plain(s string) string {
	return strings.Trim(strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(s, `\`, "/")), "./"), "/")
}
