package engine

import (
	"fmt"

	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/report"
)

// Resize replaces a buffer with one that is like it but for its size and content. The creation has its At.
func (e *Engine) Resize(h registry.Handle, c *Creation, size uint64, data []byte) error {
	if err := e.describeSuccessor(h, c, size); err != nil {
		return err
	}
	next, err := e.Create(c, data, nil)
	if err != nil {
		return memory.About(report.Buffer, c.Label.Name, err)
	}
	if err = e.Replace(h, next); err != nil {
		_ = e.Release(next, "") // it is stale already if the error is that of a child's release
	}
	return err
}

// describeSuccessor takes the lock, and fills in the creation of a buffer's replacement.
func (e *Engine) describeSuccessor(h registry.Handle, c *Creation, size uint64) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	holder, err := e.working(h)
	if err != nil {
		return fmt.Errorf("resize: %w", err)
	}
	res := &e.resources[holder.Resource]
	switch {
	case size == 0:
		return e.about(holder, invalid("size", "a buffer cannot be 0 bytes long"))
	case res.traits.Immutable:
		return e.about(holder, invalid("resize", "it was made Immutable"))
	case res.aliases != nil:
		return e.about(holder, invalid("resize", "it is aliased, so its memory is others' too"))
	case res.traits.External != nil:
		return e.about(holder, invalid("resize", "it is exported, is imported or has AllocateNext; make another and use ReplaceBuffer"))
	}
	c.Label, c.Spec, c.Traits, c.Pool = holder.Label, e.registry.Resource(holder.Resource).Spec, res.traits, res.pool
	c.Spec.Size = size
	return nil
}
