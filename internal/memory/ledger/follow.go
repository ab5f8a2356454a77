package ledger

// Follow returns the next limit on the way to 95% of what is available, between
// an eighth of full and full. It falls fast, since the driver pages or fails
// above its budget, rises slowly, and ignores changes under 2%.
func Follow(limit, available, full uint64) uint64 {
	target := min(max(available/20*19, full/8), full)
	switch gap := max(target, limit) - min(target, limit); {
	case gap < limit/50:
		return limit
	case target < limit:
		return limit - gap/4*3
	default:
		return limit + max(gap/8, limit/50)
	}
}
