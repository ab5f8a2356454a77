package memory

import (
	"fmt"
	"os"
	"slices"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
)

// chosen returns the profile that RESMGR_PROFILE names, or else the program's own, checked.
func chosen(dev *driver.Device, p budget.Profile) (budget.Profile, error) {
	if name := os.Getenv("RESMGR_PROFILE"); name != "" && !dev.OwnProfile() {
		p, err := budget.LoadProfile(name)
		if err != nil {
			return p, fmt.Errorf("RESMGR_PROFILE: %w", err)
		}
		return p, nil
	}
	if err := p.Validate(); err != nil {
		return p, fmt.Errorf("%w Profile: %w", ErrInvalid, err)
	}
	return p, nil
}

// SetProfile takes the lock and changes the budgets. changed then runs, still under it.
func (c *Core) SetProfile(p budget.Profile, changed func()) error {
	p, err := chosen(c.dev, p)
	if err != nil {
		return err
	}
	c.Mu.Lock()
	defer c.Mu.Unlock()
	if c.Broken != nil {
		return c.Broken
	}
	c.Ledger.Apply(p)
	c.Starved = Starved{}
	c.Lanes.SetProfile(&c.Ledger.Profile)
	c.Registry.AdoptAll() // some may be in a category that now has a limit
	c.FollowDriver()
	c.Alloc.Resize()
	for id, record := range c.Registry.Live {
		record.Category, record.Charged = c.Ledger.Category(c.Registry.Label(id).Category), 0
		c.Charge(id, record.Bytes)
	}
	changed()
	c.Ledger.MarkPeak()
	return nil
}

// Category returns the account of a category, as Ledger.Category numbers it, or nil for 0.
func (c *Core) Category(number uint16) *ledger.Account {
	if number == 0 || int(number) > len(c.Ledger.Categories) {
		return nil
	}
	return &c.Ledger.Categories[number-1]
}

// Charge sets what a resource counts for in its category.
func (c *Core) Charge(id uint32, bytes uint64) {
	if record := c.Registry.Resource(id); record.Category != 0 {
		a := c.Category(record.Category)
		a.Refund(record.Charged)
		a.Charge(bytes)
		record.Charged = bytes
	}
}

// Admits returns why the target of the profile cannot take a texture, if so.
func (c *Core) Admits(spec *driver.Spec) error { return driver.Admits(&c.Ledger.Profile, spec) }

// FollowDriver moves the vram limit toward what the driver's budget leaves for resmgr. A driver
// that gives no budget leaves four fifths of the device, as others use it too. It needs the lock.
func (c *Core) FollowDriver() {
	if !c.Ledger.Profile.FollowDriver {
		return
	}
	now, full := c.Ledger.VRAM.Most(), c.Ledger.FullVRAMLimit()
	limit := min(full, alloc.DeviceSize(c.Info)/5*4)
	if available, known := c.Alloc.DriverRoom(); known {
		limit = ledger.Follow(now, available, full)
	}
	if limit != now {
		c.Ledger.SetVRAMLimit(limit)
		c.Alloc.Resize()
	}
}

// WarnOnly returns a copy of a profile whose limits refuse nothing, to measure how far beyond them a program goes.
func WarnOnly(p budget.Profile) budget.Profile {
	p.VRAM.AtLimit, p.RAM.AtLimit, p.Categories = budget.Warn, budget.Warn, slices.Clone(p.Categories)
	for i := range p.Categories {
		p.Categories[i].AtLimit = budget.Warn
	}
	return p
}
