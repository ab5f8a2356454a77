package html

import (
	"slices"
	"strings"

	"github.com/resmgr/resmgr/report"
)

// nameRanks returns each resource's place in the order of names. A browser
// would take long enough over this for the first sort to lag.
func nameRanks(resources []report.Resource) []int {
	keys, order, ranks := make([]string, len(resources)), make([]int, len(resources)), make([]int, len(resources))
	for i := range resources {
		keys[i], order[i] = naturalKey(resources[i].Name), i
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
