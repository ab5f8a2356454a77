package device

import "github.com/resmgr/resmgr/internal/record/registry"

// HandleOf lets tests see which table an allocation is in.
func HandleOf(al Allocation) registry.Handle { return al.handle() }

// Describe returns an allocation as the Allocator has it now, which is how a Move would show it.
func Describe(a *Allocator, al Allocation) (Allocation, error) {
	c := a.shared()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	if _, _, err := c.Raw(al.handle()); err != nil {
		return Allocation{}, err
	}
	return describe(c, al.handle()), nil
}
