package text

// WithinMargin is what follows "fits" where the named budgets are kept by less than the sizes may be off.
func WithinMargin(budgets []string) string {
	if len(budgets) == 0 {
		return ""
	}
	return ", but within the margin of error: " + Names(budgets, len(budgets)) + " may be over on the target"
}
