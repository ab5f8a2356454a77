package vkwatch

import (
	"github.com/resmgr/resmgr/internal/interpose/account"
	"github.com/resmgr/resmgr/report"
)

// countedKinds names the types of object that are only counted. The layer's list is RM_COUNTED.
var countedKinds = map[objectType]report.Kind{
	5: "semaphore", 7: "fence", 11: "event", 12: "query pool", 13: "buffer view", 14: "image view", 15: "shader module",
	16: "pipeline cache", 17: "pipeline layout", 18: "render pass", 19: "pipeline", 20: "descriptor set layout", 21: "sampler",
	22: "descriptor pool", 24: "framebuffer", 25: "command pool",
	1000085000: "descriptor update template", 1000150000: "acceleration structure", 1000156000: "sampler conversion",
}

// counted is a device's objects of those types. A driver may give equal ones the same handle, each to be destroyed.
type counted map[handle][]*account.Counted

func (c counted) destroy(h handle) {
	all := c[h]
	if len(all) == 0 {
		return
	}
	all[len(all)-1].Destroy()
	if c[h] = all[:len(all)-1]; len(all) == 1 {
		delete(c, h)
	}
}

func (c counted) rename(h handle, name string) {
	if all := c[h]; len(all) > 0 {
		all[len(all)-1].Rename(name)
	}
}

func (c counted) list() (all []*account.Counted) {
	for _, same := range c {
		all = append(all, same...)
	}
	return all
}
