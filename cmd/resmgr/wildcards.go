package main

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// expandWildcards does on Windows what a shell does elsewhere. No file's name has * or ? there, so a path that has one is a pattern.
// One that matches nothing stays, and is then reported as missing.
func expandWildcards(paths []string) (expanded []string) {
	if runtime.GOOS != "windows" {
		return paths
	}
	for _, path := range paths {
		var matches []string
		if strings.ContainsAny(strings.TrimPrefix(path, `\\?\`), "*?") {
			matches, _ = filepath.Glob(strings.ReplaceAll(path, "[", "[[]")) // with its brackets quoted, no pattern is malformed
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
