package engine_test

import (
	"encoding/binary"
	"runtime"
	"sync"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/base/hostmem"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// heldRAM is the live Go heap, and what resmgr has mapped beside it.
func heldRAM() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc) + hostmem.Mapped()
}

// outrun has three goroutines produce, with no render thread, until each is refused. It returns how often each succeeded.
func outrun(t *testing.T, r *rig, most int, refusal error, produce func(worker, i int) error) (done [3]int) {
	t.Helper()
	before := heldRAM()
	var workers sync.WaitGroup
	var errs [len(done)]error
	for w := range done {
		workers.Go(func() {
			for ; done[w] < 1<<20; done[w]++ {
				if errs[w] = produce(w, done[w]); errs[w] != nil {
					return
				}
			}
		})
	}
	workers.Wait()
	for _, err := range errs {
		wantError(t, err, refusal)
	}
	grown := heldRAM() - before
	if t.Logf("%v calls were taken, and RAM grew by %d KiB", done, grown/KiB); grown > most {
		t.Errorf("that is above %d KiB", most/KiB)
	}
	r.ok(r.Validate())
	return done
}

// writeUntilRefused checks that the last write that was taken is the one that reads back.
func writeUntilRefused(t *testing.T, r *rig, size, most int) {
	var buffers [3]resmgr.Buffer
	var data [3][]byte
	for w := range buffers {
		data[w] = noise(uint64(w), size)
		buffers[w] = r.buffer("b", data[w])
		r.ok(r.WriteBuffer(buffers[w], 0, make([]byte, 4)))
		r.ok(r.WaitIdle())
	}
	done := outrun(t, r, most, resmgr.ErrBacklog, func(w, i int) error {
		binary.LittleEndian.PutUint32(data[w], uint32(i+1))
		return r.WriteBuffer(buffers[w], 0, data[w])
	})
	r.ok(r.Flush())
	for w, b := range buffers {
		binary.LittleEndian.PutUint32(data[w], uint32(done[w]))
		r.holds(b, data[w])
		r.ok(r.WriteBuffer(b, 0, data[w]))
	}
}

func TestProducersOutrunAPausedRenderThread(t *testing.T) {
	testenv.Heavy(t)
	tight := limited(16 * MiB)
	tight.Profile.RAM.Limit = 4 * MiB
	t.Run("writes under a ram limit", func(t *testing.T) {
		onEach(t, tight, func(t *testing.T, r *rig) { writeUntilRefused(t, r, 64*KiB, 6*MiB) })
	})
	t.Run("writes with no ram limit", func(t *testing.T) {
		writeUntilRefused(t, simRig(t, limited(16*MiB)), 256*KiB, 72*MiB)
	})
	t.Run("tiny writes", func(t *testing.T) {
		r := simRig(t, resmgr.Options{})
		b := r.buffer("b", noise(1, 4))
		outrun(t, r, 128*MiB, resmgr.ErrBacklog, func(int, int) error { return r.WriteBuffer(b, 0, []byte{1}) })
	})
	t.Run("creates", func(t *testing.T) {
		for _, opts := range []resmgr.Options{tight, limited(16 * MiB)} {
			onEach(t, opts, func(t *testing.T, r *rig) {
				var last [3]tile
				// The simulator's blocks are in RAM too.
				outrun(t, r, 40*MiB, resmgr.ErrOverBudget, func(w, i int) error {
					pixels := noise(uint64(3*i+w), 128*128*4)
					tex, err := r.NewTexture(square("t", 128), pixels)
					if err == nil {
						last[w] = tile{tex, pixels}
					}
					return err
				})
				for _, made := range last {
					if made.pixels != nil {
						r.holds(made.Texture, made.pixels)
					}
				}
			})
		}
	})
	t.Run("churn", func(t *testing.T) {
		r := simRig(t, limited(MiB))
		churn := func() int {
			for range 10_000 {
				tex := r.texture(evictable("never resident", 1024), nil)
				r.ok(r.Prefetch(tex))
				r.ok(r.Release(tex))
			}
			return heldRAM()
		}
		if before, after := churn(), churn(); after-before > 256*KiB {
			t.Errorf("RAM grew by %d KiB", (after-before)/KiB)
		}
	})
}

// The writes that filled the backlog went with their buffers, so there is nothing to submit.
func TestBacklogOfCancelledWritesEnds(t *testing.T) {
	testenv.Heavy(t)
	r := simRig(t, limited(16*MiB))
	data := make([]byte, 8*MiB)
	write := func() error {
		b, err := r.NewBuffer(resmgr.BufferDesc{Size: uint64(len(data))}, nil)
		r.ok(err)
		defer func() { r.ok(r.Release(b)) }()
		return r.WriteBuffer(b, 0, data)
	}
	for name, catchUp := range map[string]func() error{"Flush": r.Flush, "BeginFrame": r.BeginFrame} {
		for range 8 {
			r.ok(write())
		}
		wantError(t, write(), resmgr.ErrBacklog)
		r.ok(catchUp())
		if err := write(); err != nil {
			t.Fatalf("after %s: %v", name, err)
		}
		r.ok(r.WaitIdle())
	}
}
