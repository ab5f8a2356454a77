package bytesize

import (
	"errors"
	"fmt"
	"strings"
)

// ParsePercent reads a share of a size, above 0% and up to 100%, such as "12.5%" or "12,5 %".
func ParsePercent(s string) (float64, error) {
	value, err := number(strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(s), "%")))
	if err != nil && !errors.Is(err, errSyntax) {
		return 0, fmt.Errorf("percentage %q %w", s, err)
	}
	if err == nil {
		if percent, _ := value.Float64(); percent > 0 && percent <= 100 {
			return percent, nil
		}
	}
	return 0, fmt.Errorf("percentage %q is not a number above 0 and up to 100", s)
}
