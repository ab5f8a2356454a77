// Package ledger counts bytes against a profile's budgets. Its owner's lock guards it.
package ledger

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/report"
)

// Ledger is the accounts of one profile.
type Ledger struct {
	Profile   budget.Profile
	VRAM, RAM Account
	// Categories has an account for each of the profile's, in its order.
	Categories []Account

	unified    Account // only its limit and peak; its use is that of the two
	deviceSize uint64
	lease      uint64 // zero: none
	shrinking  bool   // a limit was lowered below its use, which has yet to come down
}

// Account is one budget. Unless it only warns or has just been lowered, both Used
// and Used - Returning + Promised stay within Limit, so every promise can be kept.
type Account struct {
	Name   string
	Limit  uint64 // zero: none
	Action budget.Action
	// Ceiling, if not zero, is a lower limit that the driver has shown by running out.
	Ceiling uint64

	Used      uint64
	Reserved  uint64 // the part of Used that the profile sets aside
	Returning uint64 // the part of Used that comes back once a fence is reached
	Promised  uint64 // to be charged when enough has come back
	Evictable uint64 // what evicting everything would free, in ranges
	Wanted    uint64 // by resources that wait for evictions
	peak      uint64
	unleased  uint64 // what Limit would be without a lease

	pool, other *Account // on unified memory
}

// New opens the accounts of a profile on a device of the given size.
func New(p budget.Profile, deviceSize uint64) *Ledger {
	l := &Ledger{deviceSize: deviceSize}
	l.VRAM.Name, l.RAM.Name, l.unified.Name = "vram", "ram", "unified"
	l.Apply(p)
	l.shrinking = false
	return l
}

// Apply changes the profile. The accounts of categories start empty.
func (l *Ledger) Apply(p budget.Profile) {
	if p.Name == "" {
		if p.Name = "custom"; p.VRAM.Limit|p.RAM.Limit|p.Unified == 0 {
			p.Name = "device"
		}
	}
	p.Categories, p.Reserved, p.Formats = slices.Clone(p.Categories), slices.Clone(p.Reserved), slices.Clone(p.Formats)
	l.Profile = p
	l.VRAM.Action, l.RAM.Action, l.unified.Action = p.VRAM.AtLimit, p.RAM.AtLimit, p.VRAM.AtLimit
	l.RAM.Limit, l.unified.Limit = p.RAM.Limit, p.Unified
	for _, pair := range [][2]*Account{{&l.VRAM, &l.RAM}, {&l.RAM, &l.VRAM}} {
		a := pair[0]
		a.Used, a.Reserved, a.pool, a.other = a.Used-a.Reserved, 0, nil, nil
		if p.Unified != 0 {
			a.pool, a.other = &l.unified, pair[1]
		}
		for _, r := range p.Reserved {
			if r.RAM == (a == &l.RAM) && !r.InProgram {
				a.Used, a.Reserved = a.Used+r.Bytes, a.Reserved+r.Bytes
			}
		}
	}
	l.Categories = make([]Account, len(p.Categories))
	for i, c := range p.Categories {
		l.Categories[i] = Account{Name: c.Name, Limit: c.Limit, Action: c.AtLimit}
	}
	l.SetVRAMLimit(l.FullVRAMLimit())
}

// FullVRAMLimit returns the profile's own limit for vram.
func (l *Ledger) FullVRAMLimit() uint64 {
	return cmp.Or(l.Profile.VRAM.Limit, l.Profile.Unified, l.deviceSize)
}

// SetVRAMLimit changes the limit of vram, and of the categories that are parts of it.
// What was used under earlier limits does not count against the new ones.
func (l *Ledger) SetVRAMLimit(limit uint64) {
	l.VRAM.unleased, l.VRAM.Limit, l.shrinking = limit, min(limit, cmp.Or(l.lease, limit)), true
	for i, c := range l.Profile.Categories {
		if c.Limit == 0 && c.Percent > 0 {
			l.Categories[i].Limit = max(uint64(float64(limit)*c.Percent/100), 1)
		}
	}
	l.each(func(a *Account) {
		if a.Limit != 0 {
			a.peak = min(a.peak, a.Most())
		}
	})
}

// SetLease keeps vram within a daemon's lease too, whatever the profile. Categories,
// peaks and verdicts do not follow it: a lease rises and falls with use.
func (l *Ledger) SetLease(bytes uint64) {
	l.lease = max(bytes, 1)
	l.VRAM.Limit = min(l.VRAM.unleased, l.lease)
}

// Most returns the limit that no lease can raise.
func (a *Account) Most() uint64 { return max(a.unleased, a.Limit) }

// Planned returns the use once all has come back, and every promise is kept.
func (a *Account) Planned() uint64 { return a.Used - a.Returning + a.Promised }

func (l *Ledger) each(visit func(*Account)) {
	visit(&l.VRAM)
	visit(&l.RAM)
	if l.unified.Limit != 0 {
		l.unified.Used = l.VRAM.Used + l.RAM.Used
		visit(&l.unified)
	}
	for i := range l.Categories {
		visit(&l.Categories[i])
	}
}

// Category returns 1 + the index of a category's account, or 0 if it has none.
func (l *Ledger) Category(name string) uint16 {
	for i := range l.Categories {
		if strings.EqualFold(l.Categories[i].Name, name) {
			return uint16(i + 1)
		}
	}
	return 0
}

// Other returns the account that shares unified memory with this one, or nil.
func (a *Account) Other() *Account { return a.other }

// Warns reports whether the account may be overspent.
func (a *Account) Warns() bool { return a.Action == budget.Warn }

func (a *Account) bound() uint64 {
	return min(cmp.Or(a.Limit, math.MaxUint64), cmp.Or(a.Ceiling, math.MaxUint64))
}

// left returns the room under the account's own limit and the pool's, by one measure of what is taken.
func (a *Account) left(taken func(*Account) uint64) uint64 {
	room := a.bound() - min(taken(a), a.bound())
	if a.pool != nil {
		room = min(room, a.pool.Limit-min(taken(a)+taken(a.other), a.pool.Limit))
	}
	return room
}

func (a *Account) charged() uint64   { return a.Used }
func (a *Account) committed() uint64 { return a.Used + a.Promised }

// Room returns what can be charged now, without making a promise wait longer.
func (a *Account) Room() uint64 { return a.left((*Account).committed) }

// Denies reports whether size bytes cannot be charged now. A nil Account, as of no category, denies nothing.
func (a *Account) Denies(size uint64) bool { return a != nil && !a.Warns() && size > a.Room() }

// RoomLater returns what can be promised.
func (a *Account) RoomLater() uint64 { return a.left((*Account).Planned) }

// Excess returns how far the account will be above its limit once all has come back.
func (a *Account) Excess() uint64 {
	excess := a.Planned() - min(a.Planned(), a.bound())
	if a.pool != nil {
		both := a.Planned() + a.other.Planned()
		excess = max(excess, both-min(both, a.pool.Limit))
	}
	return excess
}

// Redeem turns a promise into a charge, if enough has come back or no more will.
func (a *Account) Redeem(size uint64) bool {
	if size > a.left((*Account).charged) && (a.Returning > 0 || a.other != nil && a.other.Returning > 0) {
		return false
	}
	a.Promised -= size
	a.Used += size
	return true
}

// MarkPeak records the present use. It is apart from charging so that a call
// that fails, and is refunded, leaves no trace.
func (l *Ledger) MarkPeak() {
	if !l.shrinking && len(l.Categories) == 0 {
		l.VRAM.peak, l.RAM.peak = max(l.VRAM.peak, l.VRAM.Used), max(l.RAM.peak, l.RAM.Used)
		l.unified.peak = max(l.unified.peak, l.VRAM.Used+l.RAM.Used)
		return
	}
	over := false
	l.each(func(a *Account) {
		if l.shrinking && !a.Warns() && a.Limit != 0 && a.Used > a.Most() {
			over = true
		} else {
			a.peak = max(a.peak, a.Used)
		}
	})
	l.shrinking = over
}

// Shrinking reports whether some use is still above a limit that was lowered.
func (l *Ledger) Shrinking() bool { return l.shrinking }

// Describe fills in a snapshot's profile, budgets and verdict.
func (l *Ledger) Describe(s *report.Snapshot) {
	s.Profile, s.Fits = l.Profile.Name, true
	l.each(func(a *Account) {
		b := a.Describe()
		b.Limit = a.Most()
		b.Category = a != &l.VRAM && a != &l.RAM && a != &l.unified
		s.Budgets = append(s.Budgets, b)
		s.Fits = s.Fits && (b.Limit == 0 || b.Peak <= b.Limit)
	})
	for _, r := range l.Profile.Reserved {
		if row := (report.Reservation{Name: r.Name, Budget: l.VRAM.Name, Bytes: r.Bytes}); !r.InProgram {
			if r.RAM {
				row.Budget = l.RAM.Name
			}
			s.Reserved = append(s.Reserved, row)
		}
	}
}

// Describe returns the account as reports show it.
func (a *Account) Describe() report.Budget {
	return report.Budget{Name: a.Name, Limit: a.Limit, Used: a.Used, Peak: max(a.peak, a.Used)}
}
