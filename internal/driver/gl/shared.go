//go:build cgo

package gl

import (
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr/internal/driver"
)

// sharedContext is a driver.Filler on a second context, which is current on a thread of its own. It takes no
// buffers: one is a range of a buffer that stays bound, and OpenGL shows another context's changes only after a new bind.
type sharedContext struct {
	calls       chan func()
	makeCurrent func(bool) error
	side        *Driver        // the thread's own
	made        atomic.Uintptr // a fence behind the textures that the render thread has made since the last Fill, or 0
}

// Uploaders implements driver.Driver.
func (d *Driver) Uploaders() driver.Uploaders {
	if d.shared == nil {
		return driver.Uploaders{}
	}
	return driver.Uploaders{Filler: d.shared}
}

// share starts the thread of the second context. It is called on the render thread.
func share(o Options) (*sharedContext, error) {
	s := &sharedContext{calls: make(chan func()), makeCurrent: o.SharedContext}
	go func() {
		runtime.LockOSThread() // for good, so that no other goroutine gets a thread that has had a context
		for call := range s.calls {
			call()
		}
	}()
	if err := s.run(func() error { return s.makeCurrent(true) }); err != nil {
		close(s.calls)
		return nil, fmt.Errorf("the option SharedContext failed: %w", err)
	}
	s.publish()
	o.OnMessage = func(string) {} // nobody else uses that context, so nobody misses its errors
	err := s.run(func() (err error) {
		if s.side, err = attach(o); err == nil && !gl.IsSync(s.made.Load()) {
			err = errors.New("it does not share objects with the attached one")
		}
		return err
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the context of the option SharedContext: %w", err), s.close())
	}
	return s, nil
}

// run makes a call on the context's thread.
func (s *sharedContext) run(call func() error) error {
	result := make(chan error)
	s.calls <- func() { result <- call() }
	return <-result
}

// publish lets the second context see what the render thread has made so far.
func (s *sharedContext) publish() {
	fence := gl.FenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0)
	gl.Flush()
	gl.DeleteSync(s.made.Swap(fence))
}

func (s *sharedContext) Fills(driver.Spec) bool { return true }

func (s *sharedContext) Fill(texture driver.Object, spec driver.Spec, content []byte) error {
	from := driver.Object{Handle: firstUnnamed}
	var ops []driver.Op
	for offset, level := range spec.LevelsIn(uint64(len(content))) {
		ops = append(ops, driver.Op{Kind: driver.OpUpload, Src: from, SrcOffset: offset, Dst: texture, Spec: spec, Region: level})
	}
	return s.run(func() error {
		if fence := s.made.Swap(0); fence != 0 {
			gl.WaitSync(fence, 0, gl.TIMEOUT_IGNORED)
			gl.DeleteSync(fence)
		}
		s.side.blocks[from.Handle] = content
		defer delete(s.side.blocks, from.Handle)
		defer gl.Finish() // the render thread's context may use the texture only once the changes are complete
		return s.side.execute(ops)
	})
}

// close ends the thread. It is called on the render thread.
func (s *sharedContext) close() error {
	gl.DeleteSync(s.made.Swap(0))
	defer close(s.calls)
	return s.run(func() error { return s.makeCurrent(false) })
}
