package transfer

import (
	"bytes"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/memory/lock"
)

var staging, buffer = driver.Object{Handle: 1}, driver.Object{Handle: 2}

// rig is a locked Queue, and a device that copies at once between staging and one buffer.
type rig struct {
	driver.Driver
	t       *testing.T
	q       *Queue
	memory  map[driver.Object][]byte
	submits uint64
	failAt  uint64 // the submit that fails, once
	longest int
	drained int // waits that left the device with nothing to do
}

var errBusy = errors.New("the device is busy")

func newRig(t *testing.T, stagingSize, ram uint64) *rig {
	r := &rig{t: t, memory: map[driver.Object][]byte{staging: make([]byte, stagingSize), buffer: make([]byte, 4096)}}
	r.q = New(new(lock.Lock), r, staging, r.memory[staging], &ledger.New(budget.Profile{RAM: budget.Budget{Limit: ram}}, 0).RAM, 0)
	r.q.mu.Lock()
	t.Cleanup(r.q.Close)
	return r
}

func (r *rig) Wait(serial uint64, _ time.Duration) error {
	if serial == r.submits {
		r.drained++
	}
	return nil
}

func (r *rig) Submit(ops []driver.Op) (uint64, error) {
	if r.failAt == r.submits+1 {
		r.failAt = 0
		return 0, errBusy
	}
	for _, op := range ops {
		copy(r.memory[op.Dst][op.DstOffset:], r.memory[op.Src][op.SrcOffset:][:op.Size])
	}
	r.submits++
	r.longest = max(r.longest, len(ops))
	return r.submits, nil
}

func (r *rig) check(err error) {
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) write(l *List, offset uint64, data []byte) {
	p, ok := r.q.InRing(uint64(len(data)), &driver.Spec{})
	if !ok {
		var err error
		p, err = r.q.InRAM(uint64(len(data)))
		r.check(err)
	}
	copy(p.Bytes, data)
	r.q.Append(l, Write{Kind: driver.OpCopy, Payload: p, Offset: offset})
}

func (r *rig) frame(l *List, writes int) {
	for range writes {
		r.write(l, 0, []byte{1})
	}
	r.q.Commit(l, buffer, &driver.Spec{})
	serial, err := r.q.Submit()
	r.check(err)
	r.q.Reached(serial - 1)
	r.q.EndFrame()
}

func TestWritesArriveInOrderWhicheverSubmitFails(t *testing.T) {
	for failAt := range uint64(5) {
		r := newRig(t, 1024, 0)
		r.failAt = failAt
		want := make([]byte, 4096)
		var l, cancelled List
		for i, size := range []int{300, 3000, 100, 700} { // the large ones overflow to RAM
			data := want[i*50:][:size]
			for j := range data {
				data[j] = byte(i + j)
			}
			r.write(&l, uint64(i*50), data)
			r.write(&cancelled, 0, []byte{255})
		}
		r.q.Cancel(&cancelled)
		r.q.Commit(&l, buffer, &driver.Spec{})
		if _, err := r.q.Submit(); errors.Is(err, errBusy) != (failAt > 0) || r.q.Behind() != (failAt > 0) {
			t.Fatalf("submit %d fails: %v", failAt, err)
		}
		r.frame(&l, 0)
		got := make([]byte, len(want))
		r.check(r.q.Read(driver.Op{Kind: driver.OpCopy, Src: buffer, Size: 4096}, func(p []byte, at uint64) { copy(got[at:], p) }))
		if !bytes.Equal(got, want) || r.q.Totals.Uploaded != 4100 || r.q.ram.Used() != 0 {
			t.Errorf("submit %d fails: same content %t, %d bytes uploaded, %d still charged", failAt, bytes.Equal(got, want), r.q.Totals.Uploaded, r.q.ram.Used())
		}
	}
}

func TestTheDeviceHasWorkWhileAPieceIsFilled(t *testing.T) {
	for _, size := range []int{4000, 400} { // many pieces to a write, and one
		r := newRig(t, 2048, 0)
		var l List
		for range 16000 / size {
			r.write(&l, 0, make([]byte, size))
		}
		r.frame(&l, 0)
		if r.drained > 0 {
			t.Errorf("writes of %d bytes: %d of %d submits were waited for before the next was made", size, r.drained, r.submits)
		}
	}
}

func TestARefusalIsABacklogOnlyIfASubmitEndsIt(t *testing.T) {
	r := newRig(t, 1024, 1000)
	var l List
	r.write(&l, 0, make([]byte, 600))
	for size, backlog := range map[uint64]bool{401: true, 1000: true, 1001: false} {
		if _, err := r.q.InRAM(size); !errors.Is(err, ledger.ErrOverBudget) || errors.Is(err, ErrBacklog) != backlog {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}

func TestABurstKeepsNoMemory(t *testing.T) {
	heap := func() int64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	r := newRig(t, 4<<20, 0)
	var l, waiting List
	before := heap()
	r.frame(&l, 80000) // about half of them fit in the ring
	r.write(&waiting, 9, []byte{7})
	for range quietFrames {
		r.frame(&l, 3)
	}
	r.frame(&waiting, 0)
	if kept := heap() - before; kept > 256<<10 || r.longest > maxOps || r.memory[buffer][9] != 7 {
		t.Errorf("%d bytes stay; the longest submit had %d operations; the write that waited gave %d", kept, r.longest, r.memory[buffer][9])
	}
	runtime.KeepAlive(r)
}

func TestLargeSteadyFramesAllocateNothing(t *testing.T) {
	r := newRig(t, 128<<10, 0)
	var l List
	allocations := testing.AllocsPerRun(1, func() {
		for range quietFrames {
			r.frame(&l, 2*maxOps)
			r.frame(&l, 0)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
