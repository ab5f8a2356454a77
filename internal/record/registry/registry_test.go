package registry

import (
	"math/rand/v2"
	"testing"

	"github.com/resmgr/resmgr/internal/record/stack"
)

func TestRebindTakesTheRetainedAndLeavesTheSharers(t *testing.T) {
	var r Registry
	var all []*Holder
	creationOf := map[*Holder]int{}
	keep := func(h Handle, creation int) {
		holder, _ := r.Get(h)
		all, creationOf[holder] = append(all, holder), creation
	}
	random, at := rand.New(rand.NewPCG(1, 2)), new(stack.Trace)
	for step := range 1000 {
		if step%50 == 0 {
			h, _ := r.Add(Label{}, at)
			keep(h, step)
			continue
		}
		one, other := all[random.IntN(len(all))], all[random.IntN(len(all))]
		switch random.IntN(5) {
		case 0, 1:
			keep(r.Share(one.Resource, Label{}, at), step)
		case 2, 3:
			keep(r.Retain(one, at), creationOf[one])
		default:
			if one.Resource == other.Resource {
				continue
			}
			from, moved := creationOf[one], map[*Holder]bool{}
			r.Rebind(one, other, func(h *Holder) { moved[h] = true })
			for _, h := range all {
				if moved[h] != (creationOf[h] == from) || moved[h] && h.Resource != other.Resource {
					t.Fatalf("step %d: rebinding creation %d, a handle of %d has moved: %t", step, from, creationOf[h], moved[h])
				}
				if moved[h] {
					creationOf[h] = creationOf[other]
				}
			}
		}
	}
}
