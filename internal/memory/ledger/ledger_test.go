package ledger

import (
	"errors"
	"testing"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/report"
)

func expect(t *testing.T, what string, got, want uint64) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %d, want %d", what, got, want)
	}
}

func limited(vram uint64) budget.Profile { return budget.Profile{VRAM: budget.Budget{Limit: vram}} }

func TestAReservationEndsOnce(t *testing.T) {
	var first, second Account
	cancelled, moved, dropped := first.Reserve(1), first.Reserve(20), first.Reserve(300)
	expect(t, "what is reserved", first.Used(), 321)
	cancelled.Cancel()
	cancelled.Cancel()
	expect(t, "the charge to another account", moved.Commit(&second), 20)
	moved.Cancel()
	expect(t, "the charge to no account", dropped.Commit(nil), 0)
	expect(t, "the first account", first.Used(), 0)
	expect(t, "the second account", second.Used(), 20)
}

func TestAPromiseWaitsForWhatReturns(t *testing.T) {
	a := &New(limited(100), 0).VRAM
	a.Charge(90)
	a.StartReturn(50)
	expect(t, "the room now", a.Room(), 10)
	expect(t, "the room later", a.RoomLater(), 60)
	a.Promise(40)
	if a.Redeem(40) || !a.Denies(1) {
		t.Error("the room was given out before it came back")
	}
	a.EndReturn(50)
	a.Refund(50)
	if !a.Redeem(40) {
		t.Error("the promise was not kept")
	}
	expect(t, "the room that is left", a.Room(), 20)
}

func TestUnifiedMemoryBoundsBothAccounts(t *testing.T) {
	l := New(budget.Profile{Unified: 100, Reserved: []budget.Reservation{{Bytes: 10, RAM: true}}}, 0)
	l.RAM.Charge(60)
	expect(t, "the room in vram", l.VRAM.Room(), 30)
	if r := l.VRAM.Refuse(31); r.Budget != "unified" || r.Left != 30 || !errors.Is(r, ErrOverBudget) {
		t.Errorf("the refusal is %+v", *r)
	}
	l.VRAM.Charge(35)
	expect(t, "the excess of ram", l.RAM.Excess(), 5)
}

func TestCategoriesFollowTheLimitAndNotTheLease(t *testing.T) {
	p := limited(1000)
	p.Categories = []budget.Category{{Name: "ui", Percent: 10}}
	l := New(p, 0)
	l.SetLease(300)
	l.SetVRAMLimit(500)
	expect(t, "the limit of vram", l.VRAM.Limit(), 300)
	expect(t, "the limit of ui", l.Categories[l.Category("UI")-1].Limit(), 50)
}

func TestUseAboveALoweredLimitFitsUntilItHasComeDown(t *testing.T) {
	l := New(limited(100), 0)
	l.VRAM.Charge(80)
	l.MarkPeak()
	l.SetVRAMLimit(50)
	l.MarkPeak()
	if !l.Shrinking() {
		t.Error("it is not shrinking")
	}
	l.VRAM.Refund(40)
	for _, fits := range []bool{true, false} {
		l.MarkPeak()
		var s report.Snapshot
		if l.Describe(&s); s.Fits != fits || l.Shrinking() {
			t.Errorf("with %d of 50 used, Fits is %t and Shrinking %t", l.VRAM.Used(), s.Fits, l.Shrinking())
		}
		l.VRAM.Charge(20)
	}
}

func TestPromisesAboveALoweredLimitAreStillShrinking(t *testing.T) {
	l := New(limited(100), 0)
	l.VRAM.Charge(40)
	l.VRAM.Promise(40)
	l.SetVRAMLimit(50)
	l.MarkPeak()
	if !l.Shrinking() {
		t.Error("it is not shrinking")
	}
}

func TestFollowFallsFastAndRisesSlowly(t *testing.T) {
	expect(t, "the limit after a fall", Follow(8000, 4000, 8000), 4850)
	expect(t, "the limit after a rise", Follow(4000, 8000, 8000), 4450)
	expect(t, "the limit after a small change", Follow(3850, 4000, 8000), 3850)
	expect(t, "the limit at its floor", Follow(1000, 0, 8000), 1000)
}
