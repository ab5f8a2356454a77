package alloc

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/memory/ledger"
)

// Validate recounts every block from scratch, and holds the result against the
// ledger, to which ramCopies bytes are charged besides.
func (a *Allocator) Validate(l *ledger.Ledger, ramCopies uint64) error {
	type sums struct{ used, returning, promised uint64 }
	want := map[*ledger.Account]*sums{&l.VRAM: {}, &l.RAM: {used: ramCopies}}
	var errs []error
	for i, b := range a.blocks {
		b.inspect()
		if b.index != i {
			errs = append(errs, fmt.Errorf("block %d thinks that it is block %d", i, b.index))
		}
		if s := want[b.list.heap.account]; b.promised {
			s.promised += b.charge
		} else {
			s.used += b.charge
		}
		var owned uint64
		for o := b.firstOwner; o != 0; o = a.owners[o-1].next {
			owned += a.owners[o-1].size
		}
		if owned != b.owned || max(b.owned, b.offered)+b.doomed > b.used {
			errs = append(errs, fmt.Errorf("block %d has %d movable bytes, and counts %d, and %d doomed, of %d", i, owned, b.owned, b.doomed, b.used))
		}
		if b.ranges != nil {
			errs = append(errs, b.ranges.Validate())
			n := b.ranges.Stats().Allocations
			if b.lent {
				n++
			}
			if n != b.live {
				errs = append(errs, fmt.Errorf("block %d has %d ranges and counts %d", i, n, b.live))
			}
		}
		b.leave()
	}
	for _, b := range a.dying {
		want[b.list.heap.account].returning += b.charge
	}
	for account, s := range want {
		returning, promised := account.InTransit()
		s.used += account.SetAside()
		if got := (sums{account.Used(), returning, promised}); got != *s {
			errs = append(errs, fmt.Errorf("budget %q counts %+v, and its blocks %+v", account.Name, got, *s))
		}
		if !account.Warns() && !l.Shrinking() && account.Limit() != 0 && max(s.used, s.used-s.returning+s.promised) > account.Most() {
			errs = append(errs, fmt.Errorf("budget %q of %d bytes is overspent: %+v", account.Name, account.Limit(), *s))
		}
	}
	return errors.Join(errs...)
}

// Made counts the blocks that the driver holds, and their bytes in device-local heaps and in others.
func (a *Allocator) Made() (blocks int, device, host uint64) {
	for _, b := range a.blocks {
		if !b.made {
			continue
		}
		if blocks++; b.list.heap.DeviceLocal {
			device += b.size
		} else {
			host += b.size
		}
	}
	return blocks, device, host
}
