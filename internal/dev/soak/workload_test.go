//go:build linux && cgo

package soak

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/resmgr/resmgr"
)

const (
	slotCount     = 2048
	hotSlots      = 128 // in view, where most uses and writes go
	producers     = 4
	batchSize     = 64 // operations; each frame lets each producer do one batch
	usesPerFrame  = 48
	readsPerFrame = 6
)

type op int

const (
	opCreate op = iota
	opWrite
	opRetain
	opMove
	opRelease
	opUse
	opRead
	opKinds
)

var opNames = [opKinds]string{"creates", "writes", "retains", "moves", "releases", "uses", "checked reads"}

// workload plays random operations on a Manager.
type workload struct {
	m     *resmgr.Manager
	slots [slotCount]slot

	view    atomic.Int64 // the first hot slot
	ebb     atomic.Bool  // resources go faster than they come
	done    [opKinds]atomic.Int64
	putOff  atomic.Int64 // calls that gave ErrPending
	failure atomic.Pointer[error]

	batches chan struct{}
	working sync.WaitGroup // the batches that are not finished

	// The render thread's.
	rng   *rand.Rand
	reads []startedRead
}

type startedRead struct {
	resmgr.Read
	name      string
	got, want []byte
}

// startWorkload starts the producers, which run until stop.
func startWorkload(m *resmgr.Manager, seed uint64) *workload {
	w := &workload{m: m, batches: make(chan struct{}, producers), rng: rand.New(rand.NewPCG(seed, producers))}
	for i := range w.slots {
		w.slots[i].init(&kinds[i%len(kinds)])
	}
	for i := range uint64(producers) {
		go func() {
			rng := rand.New(rand.NewPCG(seed, i))
			for range w.batches {
				for range batchSize {
					w.note(w.produce(rng))
				}
				w.working.Done()
			}
		}()
	}
	return w
}

// stop ends the producers, and releases every resource.
func (w *workload) stop() (err error) {
	close(w.batches)
	w.working.Wait()
	for i := range w.slots {
		for _, h := range w.slots[i].handles {
			err = errors.Join(err, w.m.Release(h))
		}
	}
	return err
}

func (w *workload) total() (n int64) {
	for i := range w.done {
		n += w.done[i].Load()
	}
	return n
}

// note counts an operation, or keeps the first error.
func (w *workload) note(o op, err error) {
	switch {
	case err == nil:
		w.done[o].Add(1)
	case errors.Is(err, resmgr.ErrPending):
		w.putOff.Add(1)
	default:
		err = fmt.Errorf("%s, after %d operations: %w", opNames[o], w.total(), err)
		w.failure.CompareAndSwap(nil, &err)
	}
}

func (w *workload) err() error {
	if err := w.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (w *workload) pick(rng *rand.Rand, hot bool) *slot {
	if hot {
		return &w.slots[(int(w.view.Load())+rng.IntN(hotSlots))%slotCount]
	}
	return &w.slots[rng.IntN(slotCount)]
}

// produce does one operation that any goroutine may.
func (w *workload) produce(rng *rand.Rand) (op, error) {
	for {
		o := [...]op{opCreate, opCreate, opCreate, opWrite, opWrite, opWrite, opRetain, opMove, opRelease, opRelease}[rng.IntN(10)]
		if o == opCreate && w.ebb.Load() && rng.IntN(3) != 0 {
			o = opRelease
		}
		s := w.pick(rng, o == opWrite && rng.IntN(16) != 0)
		s.mu.Lock()
		n := len(s.handles)
		if (o == opCreate) == (n == 0) && (o != opWrite || !s.kind.immutable) && (o != opRetain || n < cap(s.handles)) {
			defer s.mu.Unlock()
			return o, w.apply(o, s, rng)
		}
		s.mu.Unlock()
	}
}

func (w *workload) apply(o op, s *slot, rng *rand.Rand) error {
	if o == opCreate {
		return s.keep(s.create(w.m, rng))
	}
	i := rng.IntN(len(s.handles))
	h := s.handles[i]
	texture, isTexture := h.(resmgr.Texture)
	buffer, _ := h.(resmgr.Buffer)
	switch {
	case o == opWrite:
		return s.write(w.m, h, rng)
	case o == opRetain && isTexture:
		return s.keep(w.m.RetainTexture(texture))
	case o == opRetain:
		return s.keep(w.m.RetainBuffer(buffer))
	}
	s.handles, s.ended = append(s.handles[:i], s.handles[i+1:]...), s.ended+1
	switch {
	case o == opRelease:
		return w.m.Release(h)
	case isTexture:
		return s.keep(w.m.MoveTexture(texture))
	}
	return s.keep(w.m.MoveBuffer(buffer))
}

func (s *slot) keep(h resmgr.Resource, err error) error {
	if err == nil {
		s.handles = append(s.handles, h)
	}
	return err
}

// frame plays one frame, while the producers play their batches.
func (w *workload) frame() error {
	w.working.Add(producers)
	for range producers {
		w.batches <- struct{}{}
	}
	w.view.Add(4)
	if err := w.m.BeginFrame(); err != nil {
		return err
	}
	w.collectReads(false)
	for range usesPerFrame {
		w.use(w.pick(w.rng, true))
	}
	for i := range readsPerFrame {
		w.read(w.pick(w.rng, i > 0), i == 0)
	}
	return errors.Join(w.m.EndFrame(), w.err())
}

// settle waits until nothing is under way.
func (w *workload) settle() error {
	w.working.Wait()
	w.collectReads(true)
	return errors.Join(w.m.WaitIdle(), w.err())
}

// use does not hold the slot, so that it races with writes and releases.
func (w *workload) use(s *slot) {
	if !s.lockIfLive() {
		return
	}
	h, ended := s.handles[0], s.ended
	s.mu.Unlock()
	var err error
	if texture, ok := h.(resmgr.Texture); ok {
		_, err = w.m.UseTexture(texture)
	} else {
		_, err = w.m.UseBuffer(h.(resmgr.Buffer))
	}
	if errors.Is(err, resmgr.ErrStaleHandle) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.ended != ended {
			return
		}
	}
	w.note(opUse, err)
}

// lockIfLive never waits, since a producer may hold the slot while it waits for a lease.
func (s *slot) lockIfLive() bool {
	if !s.mu.TryLock() {
		return false
	}
	if len(s.handles) == 0 {
		s.mu.Unlock()
		return false
	}
	return true
}

// read reads a buffer, or one level of a texture: at once, or else by a later frame.
func (w *workload) read(s *slot, now bool) {
	if !s.lockIfLive() {
		return
	}
	defer s.mu.Unlock()
	r := startedRead{name: s.kind.name, want: s.content}
	texture, isTexture := s.handles[0].(resmgr.Texture)
	buffer, _ := s.handles[0].(resmgr.Buffer)
	level := 0
	if isTexture {
		level = w.rng.IntN(2) * w.rng.IntN(s.levels())
		offset, width, height := s.level(level)
		r.want = s.content[offset:][:width*height*texelSize]
	}
	r.want, r.got = bytes.Clone(r.want), make([]byte, len(r.want))
	var err error
	switch {
	case now && isTexture:
		r.got, err = w.m.ReadTexture(texture, level)
	case now:
		r.got, err = w.m.ReadBuffer(buffer)
	case isTexture:
		r.Read, err = w.m.StartReadTexture(texture, resmgr.Region{Level: level}, r.got)
	default:
		r.Read, err = w.m.StartReadBuffer(buffer, 0, r.got)
	}
	if now || err != nil {
		w.check(&r, err)
	} else {
		w.reads = append(w.reads, r)
	}
}

func (w *workload) collectReads(wait bool) {
	for ; len(w.reads) > 0; w.reads = w.reads[1:] {
		r := &w.reads[0]
		done, err := r.Poll()
		if !done && err == nil {
			if !wait {
				return
			}
			err = r.Wait()
		}
		w.check(r, err)
	}
}

func (w *workload) check(r *startedRead, err error) {
	if err == nil && !bytes.Equal(r.got, r.want) {
		err = fmt.Errorf("%d bytes of a %q are not what was written", len(r.want), r.name)
	}
	w.note(opRead, err)
}
