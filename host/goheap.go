package host

import (
	"reflect"

	"github.com/resmgr/resmgr/internal/base/hostmem"
	"github.com/resmgr/resmgr/report"
)

// container is what Pool and Dense share. Their values are on the Go heap, where
// the garbage collector sees the pointers in them.
type container struct {
	valueSize int
	tally
	base
}

func (c *container) init(self variant, kind string, t reflect.Type, n int, opts Options) error {
	c.kind, c.opts, c.valueSize = kind, opts, max(int(t.Size()), 1)
	size, ok := product(n, c.valueSize)
	switch {
	case !ok:
		return c.invalid("size", "%d × %v is not positive, or overflows", n, t)
	case opts.From != nil || opts.Buffer != nil:
		return c.invalid("Options", "its values are on the Go heap, so From and Buffer do not apply")
	}
	if err := c.open(self, kind, size, opts, nil); err != nil {
		return err
	}
	if err := c.reserve(size); err != nil {
		return c.abandon(err)
	}
	c.publish()
	return nil
}

// reserve charges size bytes. It first asks the system for them, since make ends
// the program if it is refused.
func (c *container) reserve(size int) error {
	return c.charge(size, func() error {
		probe, err := hostmem.Map(uint64(size))
		hostmem.Unmap(probe)
		return err
	})
}

// more returns how many values to add room for.
func (c *container) more() (int, error) {
	if err := c.unusable(); err != nil {
		return 0, err
	}
	size, err := c.enlarge(uint(c.valueSize), c.valueSize, c.reserve)
	if err != nil {
		return 0, c.refuse(c.valueSize, err)
	}
	c.publish()
	return size / c.valueSize, nil
}

func (c *container) added() {
	if c.add(c.valueSize) {
		c.publish()
	}
}

func (c *container) count(s *report.Allocator) { c.fill(s) }
