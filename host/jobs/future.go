package jobs

import (
	"container/heap"
	"context"
	"fmt"
	"runtime/debug"
)

// Future is the result of a job, now or later. It is safe for concurrent use.
// The zero Future, which a nil or zero Pool gives, has ended with ErrClosed.
type Future[T any] struct {
	pool  *Pool
	task  task
	done  chan struct{}
	value T
	err   error
}

// PanicError is the result of a job that panicked or called runtime.Goexit.
type PanicError struct {
	Value any // what it panicked with; nil for Goexit
	Stack []byte
}

func (e *PanicError) Error() string {
	if e.Value == nil {
		return "a job ended its goroutine"
	}
	return fmt.Sprint("a job panicked: ", e.Value)
}

// Unwrap returns Value if that is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// Submit queues a job and returns at once. Higher priorities start first, and
// equal ones in order. If ctx ends before the job starts, it never does, and
// the result is the context's error.
func Submit[T any](ctx context.Context, p *Pool, priority int, job func(context.Context) (T, error)) *Future[T] {
	if p == nil || p.running == nil {
		return new(Future[T])
	}
	ctx, cancel := context.WithCancel(ctx)
	f := &Future[T]{pool: p, done: make(chan struct{}), task: task{cancel: cancel, priority: priority, index: -1}}
	t := &f.task

	p.mu.Lock()
	defer p.mu.Unlock()
	stop := context.AfterFunc(ctx, func() { p.withdraw(t, ctx.Err()) })
	t.drop = func(err error) {
		stop()
		cancel()
		f.err, job = err, nil
		close(f.done)
	}
	t.run = func() {
		var err error
		returned := false
		defer func() {
			if !returned {
				err = &PanicError{recover(), debug.Stack()}
			}
			t.drop(err)
		}()
		if err = ctx.Err(); err == nil {
			f.value, err = job(ctx)
		}
		returned = true
	}
	if p.closed {
		t.drop(ErrClosed)
		return f
	}
	p.serial++
	t.serial = p.serial
	heap.Push(&p.queue, t)
	p.wake.Signal()
	return f
}

// Done is closed once the job has ended, or will never start.
func (f *Future[T]) Done() <-chan struct{} {
	if f.pool == nil {
		done := make(chan struct{})
		close(done)
		return done
	}
	return f.done
}

// Wait waits until Done, and returns the job's result. A job that finished in
// spite of a cancellation keeps its result, so that what it made is not lost.
func (f *Future[T]) Wait() (T, error) {
	if f.pool == nil {
		return f.value, ErrClosed
	}
	<-f.done
	return f.value, f.err
}

// Cancel ends a queued job with context.Canceled, and cancels the context of one that runs.
func (f *Future[T]) Cancel() {
	if f.pool != nil {
		f.pool.withdraw(&f.task, context.Canceled)
		f.task.cancel()
	}
}

// SetPriority moves a job that is still queued.
func (f *Future[T]) SetPriority(priority int) {
	p := f.pool
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if t := &f.task; t.index >= 0 {
		t.priority = priority
		heap.Fix(&p.queue, t.index)
	}
}
