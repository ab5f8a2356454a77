package memory

import (
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/report"
)

// StartAlone takes the lock, and does for a Core that has just been opened what a Manager's start would.
func (c *Core) StartAlone(policy alloc.Policy, poison bool, sharing *Sharing) {
	c.Mu.Lock()
	c.Poison = poison
	c.Describe = func(s *report.Snapshot, _ bool) { s.Frame = c.frames }
	c.Alloc.SetPolicy(policy)
	if poison || policy.Margin != 0 {
		c.Lanes.Shut()
	}
	if sharing != nil {
		c.Join(sharing, func() {})
	}
	c.Mu.Unlock()
	c.Start(Outputs{})
}

// EndFrameAlone takes the lock, and does what a Manager's frame would.
func (c *Core) EndFrameAlone() {
	c.Mu.Lock()
	defer c.Mu.Unlock()
	if c.Broken != nil {
		return
	}
	c.frames++
	c.EndFrame(c.frames, &report.Transfers{})
	if c.Alloc.Tick() {
		c.AskBudgets()
		c.FollowDriver()
	}
	if c.Broken == nil {
		c.Lease.Update()
	}
}
