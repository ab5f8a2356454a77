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
	Spare   uint64 // the part of Demand that is only room to grow in
	Target  uint64 // that it has been told
	Lease   uint64 // what it has been granted, and has not given up
	Held    uint64 // what it says that it holds, which may be more
	Fixed   bool   // it cannot answer, so it keeps what it has
	Overdue bool   // it has been asked for memory, and is slow to give it up
}

func (c *Claim) occupied() uint64 { return max(c.Lease, c.Held) }

// want is what it has a use for now.
func (c *Claim) want() uint64 { return c.Demand - c.Spare }

// need is its want and a sixteenth, as a client pads sizes and keeps a reserve.
func (c *Claim) need() uint64 { return min(c.want()+c.want()/16, c.Demand) }

// Share is what a Claim gets.
type Share struct {
	// Target is its fair share, or in a crowd near that.
	Target uint64
	// Limit is what it may use now: its target, as far as others have given that up.
	Limit uint64
	// MinimumUnmet says that its minimum does not fit beside earlier ones, and does not count.
	MinimumUnmet bool

	minimum        uint64 // that counts
	needed         uint64 // its fair share of what all need
	entitled       uint64 // what that would be, about, if it needed more
	fair           uint64 // that, and its share of the rest
	floor          uint64 // the lowest that its target is cut to
	level, ceiling uint64 // of a fill
}

// Divide shares capacity by weighted max-min fairness, and appends a Share for each claim to
// shares[:0]. Minimums are met first, earliest first; then needs, each with a little room to
// grow in; then demands. Limits rise above leases only by what nobody occupies.
func Divide(capacity uint64, claims []Claim, shares []Share) []Share {
	shares = fairShares(capacity, claims, shares[:0])
	if len(claims) > Few {
		keepTargets(capacity, claims, shares)
	}
	setLimits(capacity, claims, shares)
	return shares
}

// growingRoom is what each of so many claims keeps beyond its need when others are short.
func growingRoom(capacity uint64, claims int) uint64 { return capacity / 32 / uint64(max(claims, 2)) }

// fairShares makes each target the exact fair share.
func fairShares(capacity uint64, claims []Claim, shares []Share) []Share {
	left, room := capacity, growingRoom(capacity, len(claims))
	for i := range claims {
		if c := &claims[i]; c.Fixed {
			left -= min(left, max(c.occupied(), c.Minimum))
		}
	}
	for i := range claims {
		c := &claims[i]
		s := Share{ceiling: min(c.need()+room, c.Demand)}
		switch {
		case c.Fixed:
			s.level, s.ceiling = c.Lease, c.Lease
		case c.Minimum > left:
			s.MinimumUnmet = true
		default:
			s.minimum, s.level, s.ceiling = c.Minimum, c.Minimum, max(s.ceiling, c.Minimum)
			left -= c.Minimum
		}
		shares = append(shares, s)
	}
	water, left := fill(left, claims, shares)
	for i := range shares {
		c, s := &claims[i], &shares[i]
		s.needed, s.entitled = s.level, water*c.Weight
		if !c.Fixed {
			s.ceiling = max(s.ceiling, c.Demand)
		}
	}
	fill(left, claims, shares)
	for i := range shares {
		s := &shares[i]
		s.fair, s.Target = s.level, s.level
	}
	return shares
}

// setLimits gives out what nobody occupies, toward the targets.
func setLimits(capacity uint64, claims []Claim, shares []Share) {
	free := capacity
	for i := range shares {
		s := &shares[i]
		s.level = claims[i].occupied()
		s.ceiling = max(s.Target, s.level)
		free -= min(free, s.level)
	}
	inTurn := func(goal func(*Share) uint64) {
		for i := range shares {
			if s := &shares[i]; s.level < s.ceiling && s.level < goal(s) {
				step := min(free, goal(s)-s.level)
				s.level, free = s.level+step, free-step
			}
		}
	}
	inTurn(func(s *Share) uint64 { return s.minimum })
	if len(claims) <= Few {
		fill(free, claims, shares)
	} else { // shared evenly, every release would be a sliver for each
		inTurn(func(s *Share) uint64 { return min(s.floor, s.Target) })
		inTurn(func(s *Share) uint64 { return s.Target })
	}
	for i := range shares {
		c, s := &claims[i], &shares[i]
		s.Limit = min(s.Target, c.Lease+s.level-c.occupied())
	}
}

// fill raises levels toward their ceilings by at most amount in all, always the lowest for its weight.
// It returns the level for a weight of 1, and what is left if all have reached their ceilings.
func fill(amount uint64, claims []Claim, shares []Share) (water, left uint64) {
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
		return 0, 0
	}
	water = MaxBytes
	if all := cost(water); all <= amount {
		left = amount - all
	} else {
		var over uint64
		for i := range shares {
			over = max(over, shares[i].ceiling)
		}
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
	return water, left
}
