// Package jobs runs functions on a fixed number of goroutines, highest
// priority first, and gives their results as typed futures.
//
// A job that has started is never interrupted: it is told of a cancellation
// through its context. A job must not wait for another of the same pool, since
// all workers could then be waiting.
package jobs

import (
	"container/heap"
	"context"
	"errors"
	"runtime"
	"sync"
)

// ErrClosed is the result of a job that its pool was closed before.
var ErrClosed = errors.New("the pool of workers is closed")

// Pool is a set of workers and their queue. It is safe for concurrent use.
type Pool struct {
	workers sync.WaitGroup

	mu      sync.Mutex
	wake    sync.Cond
	queue   queue
	running map[*task]struct{}
	serial  uint64
	closed  bool
}

// task is a job without its type. Whoever takes it from the queue calls either run or drop.
type task struct {
	run    func()
	drop   func(error)
	cancel context.CancelFunc

	// The pool's lock guards these.
	priority int
	serial   uint64
	index    int // in the queue, or -1
}

// NewPool starts that many workers or, if it is below 1, GOMAXPROCS of them.
func NewPool(workers int) *Pool {
	if workers < 1 {
		workers = runtime.GOMAXPROCS(0)
	}
	p := &Pool{running: map[*task]struct{}{}}
	p.wake.L = &p.mu
	for range workers {
		p.workers.Go(p.work)
	}
	return p
}

// Close ends queued jobs with ErrClosed, cancels those that run, and waits for
// them. A job must not call it.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	for len(p.queue) > 0 {
		heap.Pop(&p.queue).(*task).drop(ErrClosed)
	}
	for t := range p.running {
		t.cancel()
	}
	p.wake.Broadcast()
	p.mu.Unlock()
	p.workers.Wait()
}

func (p *Pool) work() {
	var t *task
	defer func() {
		if t != nil { // the job called runtime.Goexit, and took its worker with it
			p.workers.Go(p.work)
			p.mu.Lock()
			delete(p.running, t)
			p.mu.Unlock()
		}
	}()
	for t = p.next(nil); t != nil; t = p.next(t) {
		t.run()
	}
}

// next waits for a task, and gives nil once the pool is closed.
func (p *Pool) next(finished *task) *task {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.running, finished)
	for len(p.queue) == 0 {
		if p.closed {
			return nil
		}
		p.wake.Wait()
	}
	t := heap.Pop(&p.queue).(*task)
	p.running[t] = struct{}{}
	return t
}

// withdraw ends a task if it is still queued.
func (p *Pool) withdraw(t *task, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if t.index >= 0 {
		heap.Remove(&p.queue, t.index)
		t.drop(err)
	}
}

// queue is a heap by priority, and then by age.
type queue []*task

func (q queue) Len() int { return len(q) }

func (q queue) Less(i, j int) bool {
	if q[i].priority != q[j].priority {
		return q[i].priority > q[j].priority
	}
	return q[i].serial < q[j].serial
}

func (q queue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].index, q[j].index = i, j
}

func (q *queue) Push(x any) {
	t := x.(*task)
	t.index, *q = len(*q), append(*q, t)
}

func (q *queue) Pop() any {
	last := len(*q) - 1
	t := (*q)[last]
	(*q)[last], *q, t.index = nil, (*q)[:last], -1
	return t
}
