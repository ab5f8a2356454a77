package stack

import (
	"fmt"

	"github.com/resmgr/resmgr/internal/base/fifo"
	"github.com/resmgr/resmgr/internal/base/own"
	"github.com/resmgr/resmgr/internal/base/text"
)

const maxEndings = 16384

var errMoved = fmt.Errorf("%w: it was moved", own.ErrStaleHandle)

// Endings remembers where the latest handles of type K were released or moved.
// The zero value is ready; its owner's lock guards it.
type Endings[K comparable] struct {
	stacks Table
	latest fifo.Queue[ending[K]]
}

type ending[K comparable] struct {
	handle K
	at     ID
	moved  bool
}

// Add records the end of a handle.
func (e *Endings[K]) Add(handle K, moved bool, at *Trace) {
	if e.latest.Len() == maxEndings {
		e.latest.Pop()
	}
	e.latest.Push(ending[K]{handle, e.stacks.Intern(at), moved})
}

// Explain adds to the error for a stale handle where it ended, if that is remembered.
func (e *Endings[K]) Explain(handle K, stale error) error {
	for i := e.latest.Len() - 1; i >= 0; i-- {
		end := e.latest.At(i)
		if end.handle != handle {
			continue
		}
		if frames := e.stacks.Frames(end.at); len(frames) > 0 {
			if end.moved {
				stale = errMoved
			}
			return fmt.Errorf("%w, at %s", stale, text.Site(frames[0].File, frames[0].Line))
		}
	}
	return stale
}
