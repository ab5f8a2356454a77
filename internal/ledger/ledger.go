// Package ledger counts bytes against a profile's budgets. Its owner's lock guards it.
package ledger

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/bytesize"
	"github.com/resmgr/resmgr/report"
)

// Ledger is the accounts of one profile.
type Ledger struct {
	Profile   string
	VRAM, RAM Account
}

// Account is one budget. Unless it only warns, both Used and
// Used - Returning + Promised stay within Limit, so every promise can be kept.
type Account struct {
	Name  string
	Limit uint64 // zero: none
	Warn  bool

	Used      uint64
	Returning uint64 // the part of Used that comes back once a fence is reached
	Promised  uint64 // to be charged when enough has come back
	peak      uint64
}

// New opens the accounts of a profile on a device of the given size.
func New(p budget.Profile, deviceSize uint64) *Ledger {
	l := &Ledger{
		Profile: p.Name,
		VRAM:    Account{Name: "vram", Limit: p.VRAM.Limit, Warn: p.VRAM.AtLimit == budget.Warn},
		RAM:     Account{Name: "ram", Limit: p.RAM.Limit, Warn: p.RAM.AtLimit == budget.Warn},
	}
	if l.VRAM.Limit == 0 {
		l.VRAM.Limit = deviceSize
	}
	if l.Profile == "" {
		l.Profile = "custom"
		if p.VRAM.Limit == 0 && p.RAM.Limit == 0 {
			l.Profile = "auto"
		}
	}
	return l
}

func (a *Account) left(taken uint64) uint64 {
	if a.Limit == 0 {
		return math.MaxUint64 - taken
	}
	return a.Limit - min(taken, a.Limit)
}

// Room returns what can be charged now, without making a promise wait longer.
func (a *Account) Room() uint64 { return a.left(a.Used + a.Promised) }

// RoomLater returns what can be promised.
func (a *Account) RoomLater() uint64 { return a.left(a.Used - a.Returning + a.Promised) }

// Redeem turns a promise into a charge, if enough has come back.
func (a *Account) Redeem(size uint64) bool {
	if size > a.left(a.Used) && a.Returning > 0 {
		return false
	}
	a.Promised -= size
	a.Used += size
	return true
}

// MarkPeak records the present use. It is apart from charging so that a call
// that fails, and is refunded, leaves no trace.
func (l *Ledger) MarkPeak() {
	l.VRAM.peak = max(l.VRAM.peak, l.VRAM.Used)
	l.RAM.peak = max(l.RAM.peak, l.RAM.Used)
}

// Describe fills in a snapshot's profile, budgets and verdict.
func (l *Ledger) Describe(s *report.Snapshot) {
	s.Profile, s.Fits = l.Profile, true
	for _, a := range []*Account{&l.VRAM, &l.RAM} {
		b := a.Describe()
		s.Budgets = append(s.Budgets, b)
		s.Fits = s.Fits && (b.Limit == 0 || b.Peak <= b.Limit)
	}
}

// Describe returns the account as reports show it.
func (a *Account) Describe() report.Budget {
	return report.Budget{Name: a.Name, Limit: a.Limit, Used: a.Used, Peak: max(a.peak, a.Used)}
}

// ErrOverBudget is matched by every Refusal.
var ErrOverBudget = errors.New("over budget")

// Holder is something that takes memory, for a Refusal to name.
type Holder struct {
	Name  string
	Bytes uint64
}

// Refusal is a request that did not fit. The layer that meets the limit makes
// it, and the layer that knows names fills in the rest.
type Refusal struct {
	Budget            string
	Need, Left, Limit uint64
	Scattered         uint64 // free or released inside blocks that are charged

	Profile string
	Holders []Holder // largest first
	Advice  string
}

// Refuse returns the error for a request of size bytes.
func (a *Account) Refuse(size uint64) *Refusal {
	r := &Refusal{Budget: a.Name, Need: size, Left: a.RoomLater(), Limit: a.Limit, Advice: "release some or raise the limit"}
	if size > a.Limit {
		r.Advice = "make it smaller or raise the limit"
	}
	return r
}

func (r *Refusal) Error() string {
	need, left := bytesize.Format(r.Need), bytesize.Format(r.Left)
	if need == left {
		need, left = fmt.Sprintf("%d B", r.Need), fmt.Sprintf("%d B", r.Left)
	}
	scattered := ""
	if r.Need <= r.Left+r.Scattered && r.Scattered > 0 {
		scattered = fmt.Sprintf(", and %s more in pieces that it cannot use (Movable resources are defragmented)", bytesize.Format(r.Scattered))
	}
	return fmt.Sprintf("needs %s, but budget %q of profile %q has %s left of %s%s\n%s",
		need, r.Budget, r.Profile, left, bytesize.Format(r.Limit), scattered, r.remedy())
}

func (r *Refusal) remedy() string {
	if len(r.Holders) == 0 {
		return r.Advice
	}
	names := make([]string, len(r.Holders))
	for i, h := range r.Holders {
		names[i] = fmt.Sprintf("%q %s", h.Name, bytesize.Format(h.Bytes))
	}
	return "largest holders: " + strings.Join(names, ", ") + "; " + r.Advice
}

// Is makes a Refusal match ErrOverBudget.
func (r *Refusal) Is(target error) bool { return target == ErrOverBudget }
