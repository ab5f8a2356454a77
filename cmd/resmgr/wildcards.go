package main

import (
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode"
)

// wildName matches a name in a path that Glob would compare, where it leaves the others to the system.
var wildName = regexp.MustCompile(`[^\\/]*[*?[][^\\/]*`)

// inAnyCase makes a pattern for Glob that ignores letter case, as Windows does, and takes brackets as they stand.
func inAnyCase(name string) (pattern string) {
	for _, r := range name {
		if lower, upper := unicode.ToLower(r), unicode.ToUpper(r); lower != upper || r == '[' {
			pattern += "[" + string([]rune{r, lower, upper}) + "]"
		} else {
			pattern += string(r)
		}
	}
	return pattern
}

// expandWildcards does on Windows what a shell does elsewhere. No file's name has * or ? there, so a path that has one is a pattern.
// One that matches nothing stays, and is then reported as missing.
func expandWildcards(paths []string) (expanded []string) {
	if runtime.GOOS != "windows" {
		return paths
	}
	for _, path := range paths {
		var matches []string
		if strings.ContainsAny(strings.TrimPrefix(path, `\\?\`), "*?") {
			drive := filepath.VolumeName(path)
			matches, _ = filepath.Glob(drive + wildName.ReplaceAllStringFunc(path[len(drive):], inAnyCase)) // which is never malformed
		}
		if !strings.HasPrefix(filepath.Base(path), ".") { // as in a shell, a wildcard passes over names such as .git
			matches = slices.DeleteFunc(matches, func(match string) bool { return strings.HasPrefix(filepath.Base(match), ".") })
		}
		if len(matches) == 0 {
			matches = []string{path}
		}
		expanded = append(expanded, matches...)
	}
	return expanded
}
