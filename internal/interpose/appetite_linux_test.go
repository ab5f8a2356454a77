package interpose

import (
	"testing"
	"time"
)

func TestDemand(t *testing.T) {
	const pool = 6400
	type step struct {
		second                      int64
		taken, lacked, demand, want uint64
	}
	for _, c := range []struct {
		name        string
		readsBudget bool
		steps       []step
	}{
		{"a quarter more, which seldom changes", false, []step{{0, 0, 0, 100, 0}, {1, 800, 0, 1000, 800}, {2, 850, 0, 1000, 850}, {3, 900, 0, 1125, 900}, {4, 400, 0, 500, 400}}},
		{"no more than the pool", false, []step{{0, 9000, 0, pool, pool}}},
		{"what did not fit, for a while", false, []step{{0, 400, 2000, 2500, 2000}, {2, 400, 0, 2500, 2000}, {3, 400, 0, 500, 400}}},
		{"a reader leaves others what it does not use", true, []step{{0, 0, 0, pool, pool}, {2, 100, 0, pool, pool}, {3, 100, 0, pool, 1000}, {4, 600, 0, pool, 2000}}},
		{"and wants what it has given up", true, []step{{0, 5000, 0, pool, pool}, {3, 0, 0, pool, pool}}},
	} {
		var a appetite
		for _, s := range c.steps {
			now := time.Unix(s.second, 0)
			a.lacked(s.lacked, now)
			if demand, want := a.demand(need{active: true, readsBudget: c.readsBudget, taken: s.taken, most: pool, capacity: pool}, now); demand != s.demand || want != s.want {
				t.Errorf("%s: %+v demands %d and wants %d", c.name, s, demand, want)
			}
		}
	}
}
