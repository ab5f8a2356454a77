package html

import (
	"slices"
	"strings"
)

// nameRanks returns the place of each of n names in their order. A browser
// would take long enough over this for the first sort to lag.
func nameRanks(n int, name func(int) string) []int {
	keys, order, ranks := make([]string, n), make([]int, n), make([]int, n)
	for i := range n {
		keys[i], order[i] = naturalKey(name(i)), i
	}
	slices.SortFunc(order, func(a, b int) int { return strings.Compare(keys[a], keys[b]) })
	for rank, i := range order {
		ranks[i] = rank
	}
	return ranks
}

// naturalKey ignores case, and pads numbers so that "tile2" comes before "tile10".
func naturalKey(name string) string {
	const zeros = "000000000000"
	var key strings.Builder
	for rest := strings.ToLower(name); rest != ""; {
		if digits := len(rest) - len(strings.TrimLeft(rest, "0123456789")); digits > 0 {
			key.WriteString(zeros[min(digits, len(zeros)):] + rest[:digits])
			rest = rest[digits:]
		} else {
			key.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	return key.String()
}
