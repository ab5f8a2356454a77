package fairshare

// Few is the most claims that get their exact fair shares. More are a crowd.
const Few = 8

// stride is how many times its want a growing claim gets, if it is entitled to that, so that it asks seldom.
const stride = 4

// keepTargets moves as few of a crowd's targets as it can. Exact shares would all
// change with any one claim, and each change is a message and its answer.
//
// A target rises, to the fair share, only once it is too low. It falls only when
// the pool is short, and then to its floor, so that one cut serves for a while.
func keepTargets(capacity uint64, claims []Claim, shares []Share) {
	var promised uint64
	for i := range shares {
		c, s := &claims[i], &shares[i]
		if c.Fixed {
			s.floor = s.Target
			promised += max(c.occupied(), c.Minimum)
			continue
		}
		var tooLow uint64
		s.floor, tooLow = bounds(capacity, len(claims), c, s)
		if c.Target >= tooLow {
			s.Target = min(c.Target, max(c.Demand, s.minimum))
		} else if c.Target > 0 && c.need() > c.Target { // it is growing
			s.fair = max(s.fair, min(stride*c.want(), s.entitled, c.Demand))
			s.Target = s.fair
		}
		promised += c.keeps(s.Target)
	}
	for promised > capacity {
		i := richest(claims, shares)
		if i < 0 {
			return // the rest is with those that do not give it up
		}
		c, s := &claims[i], &shares[i]
		promised -= c.keeps(s.Target) - c.keeps(s.floor)
		s.Target = s.floor
	}
}

// keeps returns what others cannot count on getting, if its target is this.
func (c *Claim) keeps(target uint64) uint64 {
	if c.Overdue {
		return max(target, c.occupied())
	}
	return target
}

// bounds returns the floor of a target, and the figure below which it is too low.
// The gap between the two keeps a target that was just cut from rising again.
func bounds(capacity uint64, crowd int, c *Claim, s *Share) (floor, tooLow uint64) {
	room := growingRoom(capacity, crowd)
	if s.needed >= min(c.need()+room, c.Demand) {
		return s.needed, max(s.needed-min(s.needed, room/2), c.need(), s.minimum)
	}
	// The pool is full, and it wants about its share or more.
	least := s.minimum
	if c.want() <= s.needed {
		least = max(least, c.want())
	}
	slack := min(s.needed/8, capacity/128)
	floor = max(s.needed-slack, least)
	// One that is within its share keeps what it has. If its want follows its lease, a cut would only bring a request.
	if c.Target <= s.needed {
		floor = max(floor, c.Target)
	}
	return floor, max(s.needed-slack-slack/2, least)
}

// richest returns the share that is farthest above its fair share for its weight, or -1 if all are at their floors.
func richest(claims []Claim, shares []Share) int {
	found, most := -1, int64(0)
	for i := range shares {
		if s := &shares[i]; s.Target > s.floor {
			if above := (int64(s.Target) - int64(s.fair)) / int64(claims[i].Weight); found < 0 || above > most {
				found, most = i, above
			}
		}
	}
	return found
}
