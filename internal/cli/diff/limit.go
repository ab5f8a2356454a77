package diff

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/resmgr/resmgr/internal/base/bytesize"
)

// Limit is how much growth is allowed. The zero Limit allows none.
type Limit struct {
	bytes   uint64
	percent float64
}

// ParseLimit reads a size or a percentage. Unlike a budget, it may be 0, or above 100%.
func ParseLimit(s string) (Limit, error) {
	s = strings.TrimSpace(s)
	if number, ok := strings.CutSuffix(s, "%"); ok {
		percent, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(number), ",", ".", 1), 64)
		if err != nil || percent < 0 || math.IsNaN(percent) || math.IsInf(percent, 0) {
			return Limit{}, fmt.Errorf("percentage %q is not a number from 0 up", s)
		}
		return Limit{percent: percent}, nil
	}
	if unit, ok := strings.CutPrefix(s, "0"); ok && !strings.ContainsAny(unit, "0123456789") {
		if _, err := bytesize.Parse("1" + unit); err == nil {
			return Limit{}, nil
		}
	}
	bytes, err := bytesize.Parse(s)
	return Limit{bytes: bytes}, err
}

func (l Limit) String() string {
	if l.percent > 0 {
		return fmt.Sprintf("%g%%", l.percent)
	}
	return bytesize.Format(l.bytes)
}

func (l Limit) allows(c Change) bool {
	if l.percent > 0 {
		return float64(c.Growth)*100 <= float64(c.Old)*l.percent
	}
	return c.New <= c.Old || c.New-c.Old <= l.bytes
}

// Judge fills in Exceeded. It looks at the resources' sum as well as each budget's
// peak, since a budget counts whole blocks, inside which growth is hidden.
func (d *Diff) Judge(l Limit) {
	d.limit, d.Exceeded = &l, slices.DeleteFunc(d.totals(), l.allows)
}

func (d *Diff) totals() []Change {
	all := slices.Clone(d.Peaks)
	for i := range all {
		all[i].Name += " peak"
	}
	return append(all, d.Resources)
}
