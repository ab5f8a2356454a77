package ledger

import (
	"cmp"
	"math"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/report"
)

// Account is one budget. Unless it only warns or has just been lowered, both what is
// used and what is Planned stay within its limit, so every promise can be kept.
//
// A nil Account stands for no category: it denies nothing and counts nothing.
type Account struct {
	Name   string
	Action budget.Action

	limit    uint64 // zero: none
	unleased uint64 // what limit would be without a lease
	ceiling  uint64
	standby  uint64

	used      uint64
	setAside  uint64 // the part of used that the profile reserves
	returning uint64 // the part of used that comes back once a fence is reached
	promised  uint64 // to be charged when enough has come back
	evictable uint64
	awaited   uint64
	peak      uint64
	high      uint64 // the peak since TakeHigh

	pool, other *Account // on unified memory
}

// Limit returns the limit now, or 0 if there is none.
func (a *Account) Limit() uint64 { return a.limit }

// Most returns the limit that no lease can raise.
func (a *Account) Most() uint64 { return max(a.unleased, a.limit) }

// Used returns what is charged or reserved.
func (a *Account) Used() uint64 { return a.used }

// Planned returns the use once all has come back, and every promise is kept.
func (a *Account) Planned() uint64 { return a.used - a.returning + a.promised }

// SetAside returns the part of Used that the profile reserves.
func (a *Account) SetAside() uint64 { return a.setAside }

// InTransit returns the part of Used that is returning, and what is promised.
func (a *Account) InTransit() (returning, promised uint64) { return a.returning, a.promised }

// Evictable returns the bytes of the resources that could be evicted.
func (a *Account) Evictable() uint64 { return a.evictable }

// Awaited returns the room that resources wait for evictions to make.
func (a *Account) Awaited() uint64 { return a.awaited }

// Other returns the account that shares unified memory with this one, or nil.
func (a *Account) Other() *Account { return a.other }

// Warns reports whether the account may be overspent.
func (a *Account) Warns() bool { return a.Action == budget.Warn }

// Describe returns the account as reports show it.
func (a *Account) Describe() report.Budget {
	return report.Budget{Name: a.Name, Limit: a.limit, Used: a.used, Peak: max(a.peak, a.used)}
}

// TakeHigh returns the highest use that MarkPeak has seen since the last call, or the present use if that is more.
func (a *Account) TakeHigh() uint64 {
	high := max(a.high, a.used)
	a.high = 0
	return high
}

// Ceiling returns a lower limit that the driver has shown by running out, or 0.
func (a *Account) Ceiling() uint64 { return a.ceiling }

// LowerCeiling makes the present use the limit, until LiftCeiling.
func (a *Account) LowerCeiling() { a.ceiling = max(a.used-a.returning, 1) }

// LiftCeiling undoes LowerCeiling.
func (a *Account) LiftCeiling() { a.ceiling = 0 }

// PastCeiling tries to charge something as if there were no ceiling. It reports false if there is none. The try must not unlock.
func (a *Account) PastCeiling(try func() bool) bool {
	ceiling := a.ceiling
	a.ceiling = 0
	defer func() { a.ceiling = ceiling }()
	return ceiling != 0 && try()
}

// Standby returns the room under the limit that only RoomWithStandby shows.
func (a *Account) Standby() uint64 { return a.standby }

// SetStandby changes that room.
func (a *Account) SetStandby(bytes uint64) { a.standby = bytes }

func (a *Account) bound() uint64 {
	return min(cmp.Or(a.limit, math.MaxUint64), cmp.Or(a.ceiling, math.MaxUint64))
}

// left returns the room under the account's own limit and the pool's, by one measure of what is taken.
func (a *Account) left(taken func(*Account) uint64, standby uint64) uint64 {
	room := a.bound() - min(taken(a)+standby, a.bound())
	if a.pool != nil {
		room = min(room, a.pool.limit-min(taken(a)+taken(a.other), a.pool.limit))
	}
	return room
}

func (a *Account) usedOrPromised() uint64 { return a.used + a.promised }

// Room returns what can be charged now, without making a promise wait longer.
func (a *Account) Room() uint64 { return a.left((*Account).usedOrPromised, a.standby) }

// RoomWithStandby is Room for those that the standby is kept for.
func (a *Account) RoomWithStandby() uint64 { return a.left((*Account).usedOrPromised, 0) }

// RoomLater returns what can be promised.
func (a *Account) RoomLater() uint64 { return a.left((*Account).Planned, a.standby) }

// Denies reports whether size bytes cannot be charged now.
func (a *Account) Denies(size uint64) bool { return a != nil && !a.Warns() && size > a.Room() }

// DeniesNew is Denies for a new resource, which may not take the room that accepted ones wait for.
func (a *Account) DeniesNew(size uint64) bool { return a != nil && a.Denies(size+a.awaited) }

// DeniesStandby is Denies by the account's own limit alone, which is all that bounds the standby.
func (a *Account) DeniesStandby(size uint64) bool {
	return !a.Warns() && a.limit != 0 && a.usedOrPromised()+a.standby+size > a.limit
}

// Excess returns how far the account will be above its limit once all has come back.
func (a *Account) Excess() uint64 {
	excess := a.Planned() - min(a.Planned(), a.bound())
	if a.pool != nil {
		both := a.Planned() + a.other.Planned()
		excess = max(excess, both-min(both, a.pool.limit))
	}
	return excess
}
