package interpose

import (
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/daemon/wire"
)

func TestDemand(t *testing.T) {
	const pool = 6400
	type step struct {
		second               int
		taken, target, wants uint64
	}
	for _, c := range []struct {
		name        string
		readsBudget bool
		steps       []step
	}{
		{"a quarter more, which seldom changes", false, []step{{0, 0, 0, 100}, {1, 800, 100, 1000}, {2, 850, 1000, 1000}, {3, 900, 1000, 1125}, {4, 400, 1125, 500}, {5, 9000, 500, pool}}},
		{"a reader alone keeps the pool", true, []step{{0, 0, 0, pool}, {9, 100, pool, pool}}},
		{"and beside one that has all it wants", true, []step{{0, 0, 0, pool}, {9, 100, 6000, pool}}},
		{"but leaves what it does not use to one that is short", true, []step{{0, 0, 0, pool}, {1, 100, 3200, pool}, {3, 100, 3200, 1250}, {4, 600, 1250, 2500}}},
		{"and asks for what it has given up", true, []step{{0, 0, 0, pool}, {1, 5000, pool, pool}, {3, 0, 100, pool}}},
	} {
		var a appetite
		for _, s := range c.steps {
			n := need{active: true, readsBudget: c.readsBudget, taken: s.taken, most: pool, priority: 1, grant: wire.Grant{Target: s.target, Capacity: pool}}
			if got := a.demand(n, time.Unix(int64(s.second), 0)); got != s.wants {
				t.Errorf("%s: %+v gives %d", c.name, s, got)
			}
		}
	}
}
