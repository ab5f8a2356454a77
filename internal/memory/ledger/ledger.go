// Package ledger counts bytes against a profile's budgets. Its owner's lock guards it.
package ledger

import (
	"cmp"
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
	// OnChange, unless it is nil, is called when MarkPeak finds another use of vram than at the last Told.
	OnChange func()

	unified    Account // only its limit and peak; its use is that of the two
	deviceSize uint64
	marked     uint64 // the use of vram at the last Told
	lease      uint64 // zero: none
	shrinking  bool   // a limit was lowered below its use, which has yet to come down
}

// New opens the accounts of a profile on a device of the given size.
func New(p budget.Profile, deviceSize uint64) *Ledger {
	l := &Ledger{deviceSize: deviceSize}
	l.VRAM.Name, l.RAM.Name, l.unified.Name = "vram", "ram", "unified"
	l.Apply(p)
	l.shrinking = false
	return l
}

// Apply changes the profile. The accounts of categories start empty, and nothing counts as evictable or awaited.
func (l *Ledger) Apply(p budget.Profile) {
	if p.Name == "" {
		if p.Name = "custom"; p.VRAM.Limit|p.RAM.Limit|p.Unified == 0 {
			p.Name = "device"
		}
	}
	p.Categories, p.Reserved, p.Formats = slices.Clone(p.Categories), slices.Clone(p.Reserved), slices.Clone(p.Formats)
	l.Profile = p
	l.VRAM.evictable, l.VRAM.awaited, l.VRAM.ceiling = 0, 0, 0
	l.VRAM.Action, l.RAM.Action, l.unified.Action = p.VRAM.AtLimit, p.RAM.AtLimit, p.VRAM.AtLimit
	l.RAM.limit, l.unified.limit = p.RAM.Limit, p.Unified
	for _, pair := range [][2]*Account{{&l.VRAM, &l.RAM}, {&l.RAM, &l.VRAM}} {
		a := pair[0]
		a.used, a.setAside, a.pool, a.other = a.used-a.setAside, 0, nil, nil
		if p.Unified != 0 {
			a.pool, a.other = &l.unified, pair[1]
		}
		for _, r := range p.Reserved {
			if r.RAM == (a == &l.RAM) && !r.InProgram {
				a.used, a.setAside = a.used+r.Bytes, a.setAside+r.Bytes
			}
		}
	}
	l.Categories = make([]Account, len(p.Categories))
	for i, c := range p.Categories {
		l.Categories[i] = Account{Name: c.Name, limit: c.Limit, Action: c.AtLimit}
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
	l.VRAM.unleased, l.VRAM.limit, l.shrinking = limit, min(limit, cmp.Or(l.lease, limit)), true
	for i, c := range l.Profile.Categories {
		if c.Limit == 0 && c.Percent > 0 {
			l.Categories[i].limit = max(uint64(float64(limit)*c.Percent/100), 1)
		}
	}
	l.each(func(a *Account) {
		if a.limit != 0 {
			a.peak = min(a.peak, a.Most())
		}
	})
}

// SetLease keeps vram within a daemon's lease too, whatever the profile. Categories,
// peaks and verdicts do not follow it: a lease rises and falls with use.
func (l *Ledger) SetLease(bytes uint64) {
	l.lease = max(bytes, 1)
	l.VRAM.limit = min(l.VRAM.unleased, l.lease)
}

func (l *Ledger) each(visit func(*Account)) {
	visit(&l.VRAM)
	visit(&l.RAM)
	if l.unified.limit != 0 {
		l.unified.used = l.VRAM.used + l.RAM.used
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

// MarkPeak records the present use. It is apart from charging so that a call
// that fails, and is refunded, leaves no trace.
func (l *Ledger) MarkPeak() {
	l.VRAM.high, l.RAM.high = max(l.VRAM.high, l.VRAM.used), max(l.RAM.high, l.RAM.used)
	if l.OnChange != nil && l.marked != l.VRAM.used {
		l.OnChange()
	}
	if !l.shrinking && len(l.Categories) == 0 {
		l.VRAM.peak, l.RAM.peak = max(l.VRAM.peak, l.VRAM.used), max(l.RAM.peak, l.RAM.used)
		l.unified.peak = max(l.unified.peak, l.VRAM.used+l.RAM.used)
		return
	}
	over := false
	l.each(func(a *Account) {
		if l.shrinking && !a.Warns() && a.limit != 0 && max(a.used, a.Planned()) > a.Most() {
			over = true
		} else {
			a.peak = max(a.peak, a.used)
		}
	})
	l.shrinking = over
}

// Told says that OnChange's work has been done for the present use.
func (l *Ledger) Told() { l.marked = l.VRAM.used }

// Shrinking reports whether some use is still above a limit that was lowered.
func (l *Ledger) Shrinking() bool { return l.shrinking }

// ResumeShrinking excuses use above a lowered limit again, for work that was accepted under the earlier one.
// It lasts until MarkPeak finds every account within its limit.
func (l *Ledger) ResumeShrinking() { l.shrinking = true }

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
