package policy

import (
	"slices"
	"testing"
)

func TestOrderSparesTheLastFrameDuringTheNext(t *testing.T) {
	for inRound, want := range map[bool][]Victims{
		true:  {Unused, SlowUpgrades, Active, Upgrades},
		false: {LongUnused, SlowUpgrades, Upgrades, Unused, Active},
	} {
		if got := Order(inRound); !slices.Equal(got, want) {
			t.Errorf("Order(%t) is %v, want %v", inRound, got, want)
		}
	}
}

func TestGiversAreRankedForAClaim(t *testing.T) {
	names := []string{"high", "short", "small", "large", "whole", "surplus", "low", "early prefetch", "late prefetch", "high prefetch"}
	offers := []Giver{
		{Standing: Standing{Priority: 1}},
		{Standing: Standing{Deficit: 1}},
		{Standing: Standing{Size: 1}},
		{Standing: Standing{Size: 3}},
		{Standing: Standing{Size: 2, Whole: true}},
		{Standing: Standing{Deficit: -1}},
		{Standing: Standing{Priority: -1, Deficit: 5}},
		{Prefetched: 1},
		{Prefetched: 2},
		{Prefetched: 3, Standing: Standing{Priority: 1}},
	}
	prefetches := []string{"late prefetch", "early prefetch", "high prefetch"}
	var givers Givers
	for _, c := range []struct {
		claim Claim
		want  []string
	}{
		{Claim{Must: true}, append(prefetches, "low", "surplus", "large", "whole", "small", "short", "high")},
		{Claim{InUse: true, Deficit: 1}, append(prefetches, "low", "surplus", "large", "small")},
		{Claim{InUse: true}, append(prefetches, "low", "surplus")},
		{Claim{Priority: 2}, []string{"surplus"}},
	} {
		givers.Offer(Giver{Prefetched: 9}) // for the claim before, so Reset must drop it
		givers.Reset(c.claim)
		for id, giver := range offers {
			giver.ID = uint32(id)
			givers.Offer(giver)
		}
		var got []string
		for giver, ok := givers.Next(); ok; giver, ok = givers.Next() {
			got = append(got, names[giver.ID])
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v takes from %q, want %q", c.claim, got, c.want)
		}
	}
}
