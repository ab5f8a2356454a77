package loader

import (
	"fmt"

	"github.com/resmgr/resmgr"
)

// outcome is how a load ended. Whoever closes done sets err first.
type outcome struct {
	done chan struct{}
	err  error
}

func (o *outcome) end(err error) {
	o.err = err
	close(o.done)
}

// refuse is the outcome of a load that could not start.
func (l *Loader) refuse(name string, err error) *outcome {
	o := &outcome{done: make(chan struct{})}
	o.end(fmt.Errorf("%s: %w", name, err))
	l.report(name, o.err)
	return o
}

// orUnstarted stands in for the outcome of a zero SceneLoad or TextureLoad.
func (o *outcome) orUnstarted() *outcome {
	if o == nil {
		o = &outcome{done: make(chan struct{})}
		o.end(fmt.Errorf("%w load: no Loader started it", resmgr.ErrInvalid))
	}
	return o
}

func (o *outcome) ended() bool {
	select {
	case <-o.done:
		return true
	default:
		return false
	}
}

// wait makes no call of the Manager once the load has ended.
func (l *Loader) wait(o *outcome) error {
	if o = o.orUnstarted(); !o.ended() {
		if err := l.gate.flushUntil(o.done); err != nil {
			return err
		}
	}
	return o.err
}
