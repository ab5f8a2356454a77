// Package sim is a driver that runs in RAM, with a real GPU's memory layout.
//
// It is strict. A call that Vulkan or the driver interface forbids is refused,
// and is reported again by Close, along with whatever was left alive. It is
// also unforgiving: content lies in its block at the bound offset, operations
// run only when their submit completes, and memory that is not coherent is two
// copies, which only Flush and Invalidate bring together.
package sim

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/sim/tiling"
)

// ErrMisuse is wrapped by every refusal.
var ErrMisuse = errors.New("the simulated device was misused")

// maxFaults bounds the refusals that Close spells out.
const maxFaults = 16

// Options are those of package sim, and some for tests alone.
type Options struct {
	Layout    string
	Latency   int
	NoContent bool
	Boundless bool

	TransferQueue bool

	// RequireDedicated, unless zero, is the size from which a resource requires dedicated memory.
	RequireDedicated uint64
	// NoAddresses turns the feature bufferDeviceAddress off.
	NoAddresses bool
	// EveryType turns on the features of protected and device-coherent memory.
	EveryType bool
}

// Driver is a simulated device.
type Driver struct {
	// These never change.
	info                        driver.Info
	family                      *tiling.Family
	basis                       Basis
	formats                     Formats
	textureLimits               TextureLimits
	latency                     uint64
	noContent, noAddresses      bool
	hasTransferQueue, everyType bool
	requireDedicated            uint64
	bufferTypes, textureTypes   uint32
	lazyTypes                   uint32

	// render is held during a render-thread call, and never waited for: a second comer is a fault.
	render sync.Mutex

	mu         sync.Mutex // guards the rest, and all content
	closed     bool
	blocks     table[block]
	objects    table[object]
	used       []uint64 // by heap
	addresses  uint64   // the last that a block took; none is used twice
	sparseUsed uint64   // of Info.SparseSpace
	queues     [queueCount]queue
	awaited    uint64 // of the other queue, by the main one
	signalled  uint64 // the main queue's last submit that touches a Concurrent resource
	scratch    scratch
	faults     []error
	moreFaults int
}

var _ driver.Driver = (*Driver)(nil)

// Open makes a device.
func Open(o Options) (*Driver, error) {
	if o.Latency < 0 {
		return nil, fmt.Errorf("a Latency of %d submits is negative", o.Latency)
	}
	l, err := findLayout(o.Layout)
	if err != nil {
		return nil, err
	}
	d := &Driver{info: l.info(), latency: uint64(o.Latency), noContent: o.NoContent, used: make([]uint64, len(l.heaps))}
	d.basis, d.textureLimits = l.gpu.basis, cmp.Or(l.gpu.limits, commonLimits)
	if l.gpu.formats == nil {
		d.formats = everyFormat()
	} else {
		d.formats = l.gpu.formats()
	}
	d.basis.Family = cmp.Or(d.basis.Family, tiling.Generic.Name)
	d.family = tiling.Find(d.basis.Family)
	if unit := cmp.Or(l.backing.unit, d.family.AllocationUnit); unit > 1 {
		d.info.AllocationUnit = unit
	}
	d.info.Boundless, d.info.Labels, d.info.Addresses = o.Boundless, true, !o.NoAddresses
	d.noAddresses, d.requireDedicated = o.NoAddresses, o.RequireDedicated
	d.hasTransferQueue, d.everyType = o.TransferQueue, o.EveryType
	d.bufferTypes, d.textureTypes, d.lazyTypes = typeMasks(l.types)
	return d, nil
}

// Info implements driver.Driver.
func (d *Driver) Info() *driver.Info { return &d.info }

// refuse records a fault of the caller's and returns it. d.mu is held.
func (d *Driver) refuse(call string, cause error) error {
	err := fmt.Errorf("%w: %s: %w", ErrMisuse, call, cause)
	if len(d.faults) < maxFaults {
		d.faults = append(d.faults, err)
	} else {
		d.moreFaults++
	}
	return err
}

// Close implements driver.Driver. It returns every refusal so far.
func (d *Driver) Close() error {
	return d.onRenderThread("Close", func() error {
		for id := range queueCount {
			d.complete(id, d.queues[id].submitted)
		}
		for o := range d.objects.all() {
			_ = d.refuse("Close", fmt.Errorf("%s was never destroyed", o))
		}
		for b := range d.blocks.all() {
			_ = d.refuse("Close", fmt.Errorf("a block of %d bytes of type %d was never freed", b.size, b.memoryType))
			b.release()
		}
		d.closed, d.objects, d.blocks = true, table[object]{}, table[block]{}
		if d.moreFaults > 0 {
			d.faults = append(d.faults, fmt.Errorf("and %d more faults", d.moreFaults))
		}
		return errors.Join(d.faults...)
	})
}

// locked runs the body of a call under d.mu, unless the device is closed.
func (d *Driver) locked(call string, body func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return d.refuse(call, driver.ErrClosed)
	}
	return body()
}

func (d *Driver) onRenderThread(call string, body func() error) error {
	if !d.render.TryLock() {
		return d.locked(call, func() error {
			return d.refuse(call, errors.New("another goroutine is in a render-thread call"))
		})
	}
	defer d.render.Unlock()
	return d.locked(call, body)
}
