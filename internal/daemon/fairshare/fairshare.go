// Package fairshare decides who gets how much of a pool. It is a pure function of plain data.
package fairshare

// The bounds of a Claim, within which no sum over a few thousand of them overflows.
const (
	MaxWeight = 1000
	MaxBytes  = 1 << 50
)

// Claim is one client's standing in a pool.
type Claim struct {
	Weight  uint64 // at least 1
	Minimum uint64
	Demand  uint64
	Lease   uint64 // what it has been granted, and has not given up
	Held    uint64 // what it says that it holds, which may be more
	Fixed   bool   // it cannot answer, so it keeps what it has
}

func (c *Claim) occupied() uint64 { return max(c.Lease, c.Held) }

// Share is what a Claim gets.
type Share struct {
	// Target is its fair share.
	Target uint64
	// Limit is what it may use now: its target, as far as others have given that up.
	Limit uint64
	// MinimumUnmet says that its minimum does not fit beside earlier ones, and does not count.
	MinimumUnmet bool

	level, ceiling uint64 // of a fill
}

// Divide shares capacity by weighted max-min fairness, and appends a Share for
// each claim to shares[:0]. Minimums are met first, earliest first. Limits rise
// above leases only by what nobody occupies.
func Divide(capacity uint64, claims []Claim, shares []Share) []Share {
	shares = shares[:0]
	left, free := capacity, capacity
	for i := range claims {
		c := &claims[i]
		if free -= min(free, c.occupied()); c.Fixed {
			left -= min(left, max(c.occupied(), c.Minimum))
		}
	}
	for i := range claims {
		var s Share
		switch c := &claims[i]; {
		case c.Fixed:
			s.level, s.ceiling = c.Lease, c.Lease
		case c.Minimum > left:
			s.MinimumUnmet, s.ceiling = true, c.Demand
		default:
			s.level, s.ceiling, left = c.Minimum, max(c.Demand, c.Minimum), left-c.Minimum
		}
		shares = append(shares, s)
	}
	fill(left, claims, shares)

	// What is free goes toward the targets by the same rule.
	for i := range shares {
		c, s := &claims[i], &shares[i]
		s.Target, s.level = s.level, c.occupied()
		if s.ceiling = max(s.Target, s.level); !c.Fixed && !s.MinimumUnmet && s.level < c.Minimum {
			step := min(free, c.Minimum-s.level)
			s.level, free = s.level+step, free-step
		}
	}
	fill(free, claims, shares)
	for i := range shares {
		c, s := &claims[i], &shares[i]
		s.Limit, s.level, s.ceiling = min(s.Target, c.Lease+s.level-c.occupied()), 0, 0
	}
	return shares
}

// fill raises levels toward their ceilings by at most amount in all, always the lowest for its weight.
func fill(amount uint64, claims []Claim, shares []Share) {
	at := func(i int, water uint64) uint64 {
		return min(max(water*claims[i].Weight, shares[i].level), shares[i].ceiling)
	}
	cost := func(water uint64) (sum uint64) {
		for i := range shares {
			sum += at(i, water) - shares[i].level
		}
		return sum
	}
	if amount == 0 {
		return
	}
	water := uint64(MaxBytes)
	if cost(water) > amount {
		over := water
		for water = 0; over-water > 1; {
			if mid := (water + over) / 2; cost(mid) > amount {
				over = mid
			} else {
				water = mid
			}
		}
	}
	for i := range shares {
		shares[i].level = at(i, water)
	}
}
