//go:build cgo

package vulkan

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
	"github.com/resmgr/resmgr/pixel"
)

// onSparse runs a test on Mesa 26 if the process is there, and otherwise on RADV, which executes nothing.
func onSparse(t *testing.T, test func(t *testing.T, owner *Driver, executes bool)) {
	testenv.Heavy(t)
	name, executes := "vangogh", strings.HasPrefix(realdriver.Current(), "mesa26")
	if executes {
		name = realdriver.Current()
	}
	realdriver.On(t, name, func(t *testing.T) {
		d := openReal(t, Options{Validate: true, TransferQueue: true, HostImageCopy: true, OnMessage: func(text string) { t.Error(text) }})
		defer func() { check(t, d.Close()) }()
		if d.Info().SparseSpace == 0 {
			t.Fatalf("%s has no sparse residency", d.Info().Name)
		}
		test(t, d, executes)
	})
}

func attached(t *testing.T, h Handles) *Driver {
	d, err := Attach(h)
	check(t, err)
	return d.(*Driver)
}

// On RADV and under the discrete layer, the second queue is of another family. Under the layer, the main one cannot bind.
func TestSparseBindsOnASecondQueue(t *testing.T) {
	onSparse(t, func(t *testing.T, owner *Driver, executes bool) {
		h := owner.Handles()
		if layered := realdriver.Current() == "mesa26-discrete"; layered != (h.SparseQueue != 0) {
			t.Errorf("Open gave the SparseQueue %#x", h.SparseQueue)
		}
		h.SparseQueue = h.TransferQueue
		drivertest.RunSparse(t, func(t *testing.T) driver.Driver { return attached(t, h) }, executes)
	})
}

func TestSparseIsOffUnlessItIsListed(t *testing.T) {
	onSparse(t, func(t *testing.T, owner *Driver, _ bool) {
		off := []Handles{owner.Handles()}
		off[0].Features.SparseResidency = false
		if h := owner.Handles(); h.SparseQueue != 0 {
			h.SparseQueue = 0
			off = append(off, h)
		}
		for _, h := range off {
			d := attached(t, h)
			if _, _, err := d.CreateSparse(drivertest.Texture(driver.Flat, pixel.RGBA8, 256, 256, 1, 1)); err == nil || d.Info().SparseSpace != 0 {
				t.Errorf("with %+v the address space is %d, and CreateSparse gave %v", h, d.Info().SparseSpace, err)
			}
			check(t, d.Close())
		}
	})
}

type countedLock struct {
	sync.Mutex
	taken int
}

func (l *countedLock) Lock() {
	l.Mutex.Lock()
	l.taken++
}

// A vkQueueBindSparse that fails leaves the first semaphore signalled. Whichever call comes next must wait for it.
func TestSparseSemaphoresOutliveAFailedBind(t *testing.T) {
	onSparse(t, func(t *testing.T, owner *Driver, _ bool) {
		h, lock := owner.Handles(), new(countedLock)
		h.QueueLock, h.TransferQueue, h.Features.TimelineSemaphore = lock, 0, false
		d := attached(t, h)
		o, needs, err := d.CreateSparse(drivertest.Texture(driver.Flat, pixel.RGBA8, 256, 256, 1, 1))
		check(t, err)
		req := driver.Request{Size: driver.TileBytes}
		for needs.Tile.Types>>req.Type&1 == 0 {
			req.Type++
		}
		mem, err := d.Allocate(req)
		check(t, err)
		fail := func() {
			check(t, d.device.Relay(d.handle, d.sparse.pending, d.sparse.before))
			d.sparse.pending = d.sparse.before
		}
		check(t, d.Bind([]driver.Bind{{Texture: o, Memory: mem.Handle}}))
		if lock.taken != 1 {
			t.Errorf("a Bind took the queue's lock %d times", lock.taken)
		}
		fail()
		check(t, d.Bind([]driver.Bind{{Texture: o}}))
		fail()
		serial, err := d.Submit(nil)
		check(t, err)
		check(t, d.Wait(serial, time.Minute))
		d.Destroy([]driver.Object{o})
		d.Free(mem)
		fail()
		check(t, d.Close())
	})
}

func TestWhichDriversSpoilSparseBlocks(t *testing.T) {
	for name, want := range map[string]bool{
		"llvmpipe Mesa 25.0.7-2 (LLVM 19.1.7)": true, "llvmpipe Mesa 26.2.3 (LLVM 23.1.0)": false, "llvmpipe Mesa 27.0.0": false,
		"radv Mesa 25.0.7": false, "": false,
	} {
		if got := spoilsSparseBlocks(name); got != want {
			t.Errorf("%q: got %t", name, got)
		}
	}
}
