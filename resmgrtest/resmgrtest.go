// Package resmgrtest gives a test a Manager on a simulated GPU, and fails the
// test if that ends with a leak or has been over budget. It needs no driver.
//
//	func TestLevel(t *testing.T) {
//		m := resmgrtest.New(t, resmgrtest.Profile("steam-deck"))
//		...
//	}
package resmgrtest

import (
	"cmp"
	"errors"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/report"
)

// Option changes what New makes. The zero Option changes nothing.
type Option struct{ apply func(*config) }

type config struct {
	profile       *string
	vram          uint64
	manager       resmgr.Options
	device        sim.Options
	allowRefusals bool
}

// Profile sets the budgets and the GPU's layout, by a built-in name or a file's path.
func Profile(nameOrPath string) Option { return Option{func(c *config) { c.profile = &nameOrPath }} }

// VRAM sets the limit of vram in bytes, in place of the profile's.
func VRAM(limit uint64) Option { return Option{func(c *config) { c.vram = limit }} }

// Manager sets the Manager's options. Profile and VRAM outrank theirs.
func Manager(opts resmgr.Options) Option { return Option{func(c *config) { c.manager = opts }} }

// Device sets the simulator's options. Its Layout defaults to the profile's.
func Device(opts sim.Options) Option { return Option{func(c *config) { c.device = opts }} }

// AllowRefusals is for a test of what a program does with ErrOverBudget, which otherwise fails the test.
func AllowRefusals() Option { return Option{func(c *config) { c.allowRefusals = true }} }

// New returns a Manager that is closed when the test ends, after the clean-ups that
// are registered later. The test then fails if a handle was never released, if a
// budget was overspent or refused a create, or if the simulator was misused.
// Duplicates and other findings are only logged.
//
// RESMGR_PROFILE applies only if the options set no profile and no limit.
func New(t testing.TB, options ...Option) *resmgr.Manager {
	t.Helper()
	var c config
	for _, option := range options {
		if option.apply != nil {
			option.apply(&c)
		}
	}
	if err := c.resolve(); err != nil {
		t.Fatalf("resmgrtest: %v", err)
	}
	dev, err := sim.Open(c.device)
	if err != nil {
		t.Fatalf("resmgrtest: %v", err)
	}
	(*driver.Device)(dev).SetOwnProfile()
	(*driver.Device)(dev).SetAlone()
	m, err := resmgr.New(dev, c.manager)
	if err != nil {
		t.Fatalf("resmgrtest: %v", errors.Join(err, dev.Close()))
	}
	t.Cleanup(func() {
		t.Helper()
		closed := m.Close()
		if errors.Is(closed, resmgr.ErrLeaked) {
			closed = nil // the findings say it better
		}
		if err := errors.Join(closed, dev.Close(), c.refusal(m)); err != nil {
			t.Errorf("resmgr: %v", err)
		}
		judge(t, m.Snapshot())
	})
	return m
}

func (c *config) resolve() (err error) {
	p := &c.manager.Profile
	if env := os.Getenv("RESMGR_PROFILE"); env != "" && c.profile == nil && c.vram == 0 && reflect.ValueOf(*p).IsZero() {
		c.profile = &env
	}
	if c.profile != nil {
		*p, err = budget.LoadProfile(*c.profile)
	}
	p.VRAM.Limit, c.device.Layout = cmp.Or(c.vram, p.VRAM.Limit), cmp.Or(c.device.Layout, p.Layout)
	if c.manager.Report == nil {
		c.manager.Report = io.Discard
	}
	return err
}

// refusal returns the first ErrOverBudget of a closed Manager, which the code under test may have swallowed.
func (c *config) refusal(m *resmgr.Manager) error {
	if c.allowRefusals {
		return nil
	}
	shared, _ := (*memory.Front)(m.Allocator()).Core()
	shared.Mu.Lock()
	defer shared.Mu.Unlock()
	return shared.Refused
}

func judge(t testing.TB, s *report.Snapshot) {
	t.Helper()
	var findings strings.Builder
	_ = s.WriteFindings(&findings) // a Builder cannot fail
	switch {
	case len(s.Leaks) > 0 || !s.Fits:
		t.Errorf("%s", &findings)
	case findings.Len() > 0:
		t.Logf("%s", &findings)
	}
}
