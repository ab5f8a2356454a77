package device

import "github.com/resmgr/resmgr/internal/record/registry"

// HandleOf lets tests see which table an allocation is in.
func HandleOf(al Allocation) registry.Handle { return al.handle() }
