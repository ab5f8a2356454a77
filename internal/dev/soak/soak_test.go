//go:build linux && cgo

package soak

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/opengl"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
)

var (
	ops      = flag.Int64("ops", 0, "play so many operations, and judge growth; 0 plays until everything has happened once")
	seed     = flag.Uint64("seed", 1, "of the random operations")
	validate = flag.Bool("validate", true, "turn on the driver's validation, whose own memory then counts")
)

const (
	sampleCount = 20
	phaseFrames = 24
)

// run is a soak on one device.
type run struct {
	m        *resmgr.Manager
	spy      *drivertest.Spy
	daemon   *daemon
	work     *workload
	spillDir string
}

func TestSoak(t *testing.T) {
	for _, name := range []string{"RESMGR_SOCKET", "RESMGR_PROFILE", "RESMGR_PRIORITY", "RESMGR_MINIMUM"} {
		t.Setenv(name, "") // they would outrank the options
	}
	testenv.Native(t, "to measure the memory of its own process")
	command := buildCommand(t)
	// The simulator runs behind, as a software driver hardly does.
	t.Run("sim", func(t *testing.T) { soak(t, command, testdev.Sim(t, sim.Options{Latency: 3})) })
	t.Run("vulkan", func(t *testing.T) {
		soak(t, command, open(t, testdev.Vulkan, func() (*device.Device, error) { return vulkan.Open(vulkan.Options{}) }))
	})
	t.Run("opengl", func(t *testing.T) {
		soak(t, command, open(t, testdev.OpenGL, func() (*device.Device, error) { return opengl.Open(opengl.Options{}) }))
	})
}

func open(t *testing.T, validated func(testing.TB) *device.Device, plain func() (*device.Device, error)) *device.Device {
	if *validate {
		return validated(t)
	}
	dev, err := plain()
	must(t, err)
	t.Cleanup(func() { must(t, dev.Close()) })
	return dev
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func soak(t *testing.T, command string, dev *device.Device) {
	r := &run{daemon: startDaemon(t, command), spillDir: t.TempDir()}
	dev, r.spy = testdev.Spy(dev)
	var err error
	r.m, err = resmgr.New(dev, resmgr.Options{
		Profile:     budget.Profile{Name: "soak", VRAM: budget.Budget{Limit: poolSize}, RAM: budget.Budget{Limit: 10 << 20}},
		StagingSize: 1 << 20, SpillDir: r.spillDir, Sharing: r.daemon.sharing("soak", 2), Report: io.Discard,
	})
	must(t, err)
	defer r.m.Close()
	for start := time.Now(); !r.m.Lease().Joined; time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("it has not joined the daemon")
		}
	}
	empty := r.spy.Counts()

	r.work = startWorkload(r.m, *seed)
	samples, err := r.play(t)
	must(t, errors.Join(err, r.work.stop(), r.m.WaitIdle()))
	if now := r.spy.Counts(); now.LiveBlocks != empty.LiveBlocks || now.LiveObjects != empty.LiveObjects {
		t.Errorf("with all released, the driver has %+v; it began with %+v", now, empty)
	}
	if vram, _ := r.m.Budgets(); vram.Used != empty.DeviceBytes {
		t.Errorf("with all released, %d bytes of vram are charged; it began with %d", vram.Used, empty.DeviceBytes)
	}
	must(t, r.m.Close())

	last, before := &samples[len(samples)-1], new(sample)
	r.summarise(t, last)
	if *ops > 0 {
		before = &samples[sampleCount*3/4-1] // what the soak is for must go on to the end
		for _, grown := range growth(samples) {
			t.Error(grown)
		}
	}
	if lacking := last.lacksSince(before); len(lacking) > 0 {
		t.Errorf("there were no %v", lacking)
	}
	if last.daemon.Dropped+last.daemon.Died > 0 {
		t.Errorf("the daemon lost a client: %+v", last.daemon)
	}
	if peak := last.driver.PeakDeviceBytes; peak > poolSize {
		t.Errorf("the driver was asked for %d bytes of a pool of %d", peak, poolSize)
	}
}

// play runs the cycles, and prints each sample as it is taken.
func (r *run) play(t *testing.T) (samples []sample, err error) {
	fmt.Fprintf(t.Output(), "%s\n", heading())
	for before := new(sample); len(samples) < sampleCount; before = &samples[len(samples)-1] {
		for more := true; more; more = r.work.total() < *ops*int64(len(samples)+1)/sampleCount {
			if err := r.cycle(); err != nil {
				return nil, err
			}
		}
		if err := r.work.settle(); err != nil {
			return nil, err
		}
		s, err := r.sample()
		if err != nil {
			return nil, err
		}
		// A block is charged before it is made, which for mip tails on OpenGL may be long.
		if vram, _ := r.m.Budgets(); vram.Used < s.driver.DeviceBytes {
			return nil, fmt.Errorf("the ledger has %d bytes of vram, and the driver %d", vram.Used, s.driver.DeviceBytes)
		}
		fmt.Fprintf(t.Output(), "%s\n", s.row(before))
		if samples = append(samples, s); *ops == 0 && len(s.lacksSince(new(sample))) == 0 {
			break
		}
	}
	return samples, nil
}

// cycle plays an ebb, a flow, the rival's visit, and the time after it.
func (r *run) cycle() error {
	r.work.ebb.Store(true)
	err := r.frames(phaseFrames)
	r.work.ebb.Store(false)
	if err != nil {
		return err
	}
	if err = r.frames(2 * phaseFrames); err != nil {
		return err
	}
	full, leave, left := make(chan struct{}), make(chan struct{}), make(chan error)
	go func() { left <- r.daemon.visit(full, leave) }()
	for waiting := true; waiting && err == nil; {
		select {
		case <-full:
			waiting, err = false, r.frames(phaseFrames/2)
		default:
			err = r.frames(1)
		}
	}
	close(leave)
	if rival := <-left; rival != nil {
		err = errors.Join(err, fmt.Errorf("the rival: %w", rival))
	}
	if err != nil {
		return err
	}
	return r.frames(phaseFrames / 2)
}

func (r *run) frames(n int) (err error) {
	for ; n > 0 && err == nil; n-- {
		err = r.work.frame()
	}
	return err
}

func (r *run) summarise(t *testing.T, last *sample) {
	out := t.Output()
	for o, name := range opNames {
		n := r.work.done[o].Load()
		if fmt.Fprintf(out, "%d %s, ", n, name); n == 0 {
			t.Errorf("there were no %s", name)
		}
	}
	frames, _ := r.m.Frame()
	fmt.Fprintf(out, "in %d frames; %d more gave ErrPending\n", frames, r.work.putOff.Load())
	fmt.Fprintf(out, "%s evicted, %s moved; %d grants, %d shrinks, %d joins; VRAM peaked at %s; %v of CPU\n",
		bytesize.Format(last.transfers.Evicted), bytesize.Format(last.transfers.Moved), last.daemon.Grants, last.daemon.Shrinks, last.daemon.Joins,
		bytesize.Format(last.driver.PeakDeviceBytes), last.cpu.Round(time.Second))
}
