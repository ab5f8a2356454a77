package memory

import "github.com/resmgr/resmgr/report"

// Snapshot takes the lock and describes this moment or, after Close, the exit.
func (c *Core) Snapshot() *report.Snapshot {
	c.Mu.Lock()
	defer c.Mu.Unlock()
	c.AskBudgets()
	if c.final != nil {
		return c.final
	}
	return c.snapshot(false)
}

// Budgets takes the lock and describes vram and ram.
func (c *Core) Budgets() (vram, ram report.Budget) {
	c.Mu.Lock()
	defer c.Mu.Unlock()
	return c.Ledger.VRAM.Describe(), c.Ledger.RAM.Describe()
}

// head is the part of a snapshot that the registry does not know.
func (c *Core) head(atExit bool) *report.Snapshot {
	s := &report.Snapshot{Schema: report.Schema, Device: report.Device{Name: c.Info.Name, API: c.Info.API}, Heaps: c.Alloc.Heaps(), Blocks: c.Alloc.Blocks()}
	c.Describe(s, atExit)
	c.Ledger.Describe(s)
	if c.Ledger.VRAM.Warns() {
		for id, res := range c.Registry.Live {
			if err := c.Admits(&res.Spec); err != nil {
				s.Fits, s.Findings = false, append(s.Findings, c.Registry.Finding(id, report.Unsupported, 1, err.Error()))
			}
		}
	}
	return s
}

func (c *Core) snapshot(atExit bool) *report.Snapshot {
	c.Registry.AdoptAll()
	c.Alloc.TakeStock()
	c.Refresh()
	s := c.head(atExit)
	if c.Ledger.OnChange != nil {
		c.recordMemory()
	}
	c.Registry.RecordState(s)
	c.Registry.FlushTrace()
	c.Registry.Describe(s, atExit)
	return s
}
