package fairshare

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestDivide(t *testing.T) {
	for _, c := range []struct {
		name            string
		claims          []Claim
		targets, limits []uint64
		unmet           int // 1 + its index
	}{
		{"all fit", []Claim{{Demand: 10}, {Demand: 20}}, []uint64{10, 20}, []uint64{10, 20}, 0},
		{"equal", []Claim{{Demand: 500}, {Demand: 500}, {Demand: 500}}, []uint64{40, 40, 40}, []uint64{40, 40, 40}, 0},
		{"weighted", []Claim{{Demand: 500}, {Weight: 3, Demand: 500}}, []uint64{30, 90}, []uint64{30, 90}, 0},
		{"an idle share is lent", []Claim{{Weight: 9, Demand: 20}, {Demand: 500}, {Demand: 500}}, []uint64{20, 50, 50}, []uint64{20, 50, 50}, 0},
		{"a minimum outranks a weight", []Claim{{Minimum: 60, Demand: 500}, {Weight: 5, Demand: 500}}, []uint64{60, 60}, []uint64{60, 60}, 0},
		{"a minimum is no bonus", []Claim{{Minimum: 30, Demand: 500}, {Demand: 500}}, []uint64{60, 60}, []uint64{60, 60}, 0},
		{"an idle minimum is kept", []Claim{{Minimum: 30}, {Demand: 500}}, []uint64{30, 90}, []uint64{30, 90}, 0},
		{"the later minimum fails", []Claim{{Minimum: 100}, {Minimum: 50, Demand: 50}}, []uint64{100, 20}, []uint64{100, 20}, 2},
		{"only what is given up", []Claim{{Demand: 500, Lease: 110}, {Demand: 500}}, []uint64{60, 60}, []uint64{60, 10}, 0},
		{"minimums come back first", []Claim{{Demand: 500, Lease: 100}, {Demand: 500}, {Minimum: 20}}, []uint64{50, 50, 20}, []uint64{50, 0, 20}, 0},
		{"overspent memory is not free", []Claim{{Demand: 500, Lease: 60, Held: 100}, {Demand: 500}}, []uint64{60, 60}, []uint64{60, 20}, 0},
		{"a need outranks what is spare", []Claim{{Demand: 60, Spare: 28}, {Demand: 500}}, []uint64{35, 85}, []uint64{35, 85}, 0},
		{"the rest is shared as spare", []Claim{{Demand: 100, Spare: 90}, {Demand: 100, Spare: 36}}, []uint64{51, 69}, []uint64{51, 69}, 0},
		{"one is stopped", []Claim{{Lease: 80, Fixed: true}, {Demand: 500}, {Demand: 500}}, []uint64{80, 20, 20}, []uint64{80, 20, 20}, 0},
	} {
		var targets, limits []uint64
		unmet := 0
		for i := range c.claims {
			c.claims[i].Weight = max(c.claims[i].Weight, 1)
		}
		for i, s := range Divide(120, c.claims, nil) {
			if targets, limits = append(targets, s.Target), append(limits, s.Limit); s.MinimumUnmet {
				unmet = i + 1
			}
		}
		if !slices.Equal(targets, c.targets) || !slices.Equal(limits, c.limits) || unmet != c.unmet {
			t.Errorf("%s: targets %v, limits %v, unmet %d; want %v, %v, %d", c.name, targets, limits, unmet, c.targets, c.limits, c.unmet)
		}
	}
}

func TestLeasesNeverExceedThePool(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		capacity := 1 + rng.Uint64N(MaxBytes)
		left, claims := capacity, make([]Claim, 1+rng.IntN(3*Few))
		for i := range claims {
			lease := rng.Uint64N(left/2 + 1)
			left -= lease
			demand := rng.Uint64N(capacity)
			claims[i] = Claim{
				Weight: 1 + rng.Uint64N(MaxWeight), Minimum: rng.Uint64N(capacity/3 + 1), Demand: demand, Spare: rng.Uint64N(demand + 1),
				Target: rng.Uint64N(capacity), Lease: lease, Held: rng.Uint64N(lease*5/4 + 1), Fixed: rng.IntN(5) == 0, Overdue: rng.IntN(5) == 0,
			}
		}
		var leased, targeted uint64
		for i, s := range Divide(capacity, claims, nil) {
			leased, targeted = leased+max(s.Limit, claims[i].Lease), targeted+s.Target
		}
		if max(leased, targeted) > capacity {
			t.Fatalf("%d is leased and %d targeted of %d: %+v", leased, targeted, capacity, claims)
		}
	}
}
