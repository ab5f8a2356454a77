package resmgr_test

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/testdev"
)

// objectCounter passes on a driver's shorter way for buffers, which a Spy hides.
type objectCounter struct {
	driver.Driver
	driver.Buffers
	live, fused atomic.Int64
}

func (c *objectCounter) count(err error) error {
	if err == nil {
		c.live.Add(1)
	}
	return err
}

func (c *objectCounter) Create(spec driver.Spec, in driver.Memory, offset, size uint64) (driver.Object, error) {
	o, err := c.Driver.Create(spec, in, offset, size)
	return o, c.count(err)
}

func (c *objectCounter) CreateDedicated(spec driver.Spec, req driver.Request) (driver.Object, driver.Memory, error) {
	o, mem, err := c.Driver.CreateDedicated(spec, req)
	return o, mem, c.count(err)
}

func (c *objectCounter) CreateBuffer(n uint64, usage driver.Usage, memory, offset, size, spent uint64) (handle, address uint64, err error) {
	if spent != 0 {
		c.live.Add(-1)
		c.fused.Add(1)
	}
	handle, address, err = c.Buffers.CreateBuffer(n, usage, memory, offset, size, spent)
	return handle, address, c.count(err)
}

func (c *objectCounter) Destroy(objects []driver.Object) {
	c.live.Add(-int64(len(objects)))
	c.Driver.Destroy(objects)
}

// churn makes buffers with content, and releases them all.
func churn(m *resmgr.Manager, n int) (err error) {
	made := make([]resmgr.Buffer, n)
	for i := range made {
		if made[i], err = m.NewBuffer(resmgr.BufferDesc{Name: "churn", Size: 256, Usage: resmgr.Vertex}, bytes.Repeat([]byte{byte(i)}, 256)); err != nil {
			return err
		}
	}
	for _, b := range made {
		err = errors.Join(err, m.Release(b))
	}
	return err
}

func TestSpentBuffersAreDestroyed(t *testing.T) {
	testdev.Each(t, func(t *testing.T, dev *device.Device) {
		c := &objectCounter{Driver: (*driver.Device)(dev).Driver()}
		if c.Buffers, _ = c.Driver.(driver.Buffers); c.Buffers == nil {
			return // the driver destroys buffers at once
		}
		m, err := resmgr.New((*device.Device)(driver.NewDevice(c)), resmgr.Options{Report: io.Discard, BlockSize: 16 * MiB})
		if err != nil {
			t.Fatal(err)
		}
		r := &rig{Manager: m, t: t}
		// This one keeps the block, whose end would destroy the others too.
		kept := r.buffer("kept", make([]byte, 256))
		before := c.live.Load()
		for name, end := range map[string]func() error{
			"Flush": m.Flush, "WaitIdle": m.WaitIdle, "a frame": func() error { return errors.Join(m.BeginFrame(), m.EndFrame()) },
		} {
			var wg sync.WaitGroup
			var errs [2]error
			for i := range errs {
				wg.Go(func() { errs[i] = errors.Join(churn(m, 50), churn(m, 50)) })
			}
			wg.Wait()
			r.ok(errors.Join(errs[0], errs[1], end(), m.Validate()))
			if got := c.live.Load(); got != before {
				t.Errorf("%d objects after %s, want %d", got, name, before)
			}
		}
		if c.fused.Load() == 0 {
			t.Error("no create took a spent buffer along")
		}

		r.ok(churn(m, 2500))
		if got := c.live.Load() - before; got > 2048 {
			t.Errorf("%d spent buffers piled up", got)
		}
		want := bytes.Repeat([]byte{7, 9}, 128)
		reuser := r.buffer("in a spent buffer's range", want)
		r.ok(m.Flush())
		if got, err := m.ReadBuffer(reuser); err != nil || !bytes.Equal(got, want) {
			t.Errorf("read back %v, %v", got, err)
		}
		r.ok(errors.Join(churn(m, 50), m.Release(reuser), m.Release(kept), m.Close()))
		if got := c.live.Load(); got != 0 {
			t.Errorf("%d objects after Close", got)
		}
	})
}
