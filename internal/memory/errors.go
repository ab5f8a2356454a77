package memory

import (
	"errors"
	"fmt"
	"strings"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/report"
)

// Errors that packages resmgr and device export.
var (
	ErrLeaked    = errors.New("resources leaked")
	ErrCorrupted = errors.New("memory was written beyond its end")
	ErrInvalid   = errors.New("invalid")
	ErrClosed    = errors.New("the Manager or Allocator is closed")
)

// Invalid returns an ErrInvalid that names a field or argument.
func Invalid(what, format string, args ...any) error {
	return fmt.Errorf("%w %s: %s", ErrInvalid, what, fmt.Sprintf(format, args...))
}

// About puts a resource's kind and name before an error.
func About(kind report.Kind, name string, err error) error {
	if _, ok := errors.AsType[*ledger.Refusal](err); ok {
		return fmt.Errorf("%s %q %w", kind, text.Short(name), err)
	}
	return fmt.Errorf("%s %q: %w", kind, text.Short(name), err)
}

// Note takes in what an error says of the device, and completes its message.
// Every error of the layers below passes through it, under the lock.
func (c *Core) Note(err error) error {
	if err != nil {
		c.note(err)
	}
	return err
}

// NoteCreate is Note for the error that ends a create.
func (c *Core) NoteCreate(kind report.Kind, name string, err error) error {
	if c.Note(err) != nil && c.Refused == nil && errors.Is(err, ledger.ErrOverBudget) {
		c.Refused = About(kind, name, err)
	}
	return err
}

func (c *Core) note(err error) {
	if refusal, ok := errors.AsType[*ledger.Refusal](err); ok {
		refusal.Profile = c.Ledger.Profile.Name
		refusal.Holders = c.Registry.Largest(func(inVRAM bool, category string) bool {
			if c.Ledger.Category(refusal.Budget) != 0 {
				return strings.EqualFold(category, refusal.Budget)
			}
			return inVRAM == (refusal.Budget != c.Ledger.RAM.Name)
		})
	}
	if c.Broken == nil && errors.Is(err, driver.ErrDeviceLost) {
		c.Broken = err
		c.Lanes.Shut()
		c.OnLost()
	}
}

func leaked(s *report.Snapshot) error {
	if len(s.Leaks) == 0 {
		return nil
	}
	var count int
	var bytes uint64
	for _, l := range s.Leaks {
		count, bytes = count+l.Count, bytes+l.Bytes
	}
	largest, where := s.Leaks[0], ""
	if len(largest.Stack) > 0 {
		where = " from " + text.Site(largest.Stack[0].File, largest.Stack[0].Line)
	}
	return fmt.Errorf("%w: %d (%s), among them %s %q%s", ErrLeaked, count, bytesize.Format(bytes), largest.Kind, text.Short(largest.Names[0]), where)
}
