package registry

import (
	"cmp"
	"slices"

	"github.com/resmgr/resmgr/report"
)

// SetPaths gives a leak the stacks that led to its line, if there are several. Those that read alike become one.
func SetPaths(l *report.Leak, paths []report.Path) {
	if merged := mergePaths(paths); len(merged) > 1 {
		l.Stack, l.Paths = merged[0].Stack, merged
	}
}

// mergePaths joins those that read alike, and puts the largest first.
func mergePaths(paths []report.Path) []report.Path {
	byStack := func(a, b report.Path) int {
		return slices.CompareFunc(a.Stack, b.Stack, func(a, b report.Frame) int {
			return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Func, b.Func))
		})
	}
	var merged []report.Path
	for _, p := range slices.SortedFunc(slices.Values(paths), byStack) {
		if last := len(merged) - 1; last >= 0 && byStack(merged[last], p) == 0 {
			merged[last].Count, merged[last].Bytes = merged[last].Count+p.Count, merged[last].Bytes+p.Bytes
		} else {
			merged = append(merged, p)
		}
	}
	slices.SortStableFunc(merged, func(a, b report.Path) int { return cmp.Or(descending(a.Bytes, b.Bytes), cmp.Compare(b.Count, a.Count)) })
	return merged
}
