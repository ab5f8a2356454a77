package sim

import (
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// handOver is a texture on a device with several queues, and the operations that bring it content.
type handOver struct {
	fixture
	spec                           driver.Spec
	texture, staging               driver.Object
	mapped                         []byte
	init, upload, release, acquire driver.Op
}

func newHandOver(t *testing.T, format pixel.Format, usage driver.Usage) *handOver {
	h := &handOver{fixture: open(t, Options{TransferQueue: true, Latency: 9}), spec: flat(format, 8, 8, 1)}
	h.spec.Usage |= usage
	h.texture, _ = h.alone(h.spec, vram)
	var m driver.Memory
	h.staging, m = h.alone(driver.Spec{Size: 512, Usage: usage}, system)
	h.mapped = m.Mapped
	h.init, h.upload = initOp(h.texture, h.spec), upload(h.texture, h.staging, h.spec)
	h.release = driver.Op{Kind: driver.OpRelease, Dst: h.texture, Spec: h.spec}
	h.acquire = driver.Op{Kind: driver.OpAcquire, Dst: h.texture, Spec: h.spec, After: 1}
	return h
}

func (h *handOver) transfer(ops ...driver.Op) error {
	_, err := h.Uploaders().Queue.Submit(ops)
	return err
}

func TestTheTransferQueueRunsOnlyWhenItIsWaitedFor(t *testing.T) {
	h := newHandOver(t, pixel.RGBA8, 0)
	h.ok(h.transfer(h.init, h.upload, h.release))
	h.ok(h.Wait(h.submit(), 0))
	h.mapped[0] = 7 // a program that took the main queue's fence for both would spoil its upload so
	back := download(h.staging, h.texture, h.spec, 0)
	back.DstOffset = 256
	if h.ok(h.Wait(h.submit(h.acquire, back), 0)); h.mapped[256] != 7 {
		t.Error("the upload ran before anything waited for it, or not at all")
	}
}

func TestOwnershipIsChecked(t *testing.T) {
	for want, misuse := range map[string]func(*handOver) error{
		"has not been acquired": func(h *handOver) error {
			h.ok(h.transfer(h.init, h.upload, h.release))
			return h.trySubmit(h.upload)
		},
		"has not been released": func(h *handOver) error {
			h.ok(h.transfer(h.init, h.upload))
			return h.trySubmit(h.acquire)
		},
		"released by submit 2 of the transfer queue, and acquired after 1": func(h *handOver) error {
			h.ok(h.transfer(h.init))
			h.ok(h.transfer(h.release))
			return h.trySubmit(h.acquire)
		},
		"is not the transfer queue's": func(h *handOver) error {
			h.submit(h.init)
			return h.transfer(h.upload)
		},
		"granularity": func(h *handOver) error {
			h.upload.Region.Height = 3
			return h.transfer(h.init, h.upload)
		},
		"nothing but uploads": func(h *handOver) error { return h.transfer(h.init, download(h.staging, h.texture, h.spec, 0)) },
		"cannot upload the depth": func(*handOver) error {
			h := newHandOver(t, pixel.D16, 0)
			return h.transfer(h.init, h.upload)
		},
		"in use by submit 1 of the transfer queue": func(h *handOver) error {
			h.ok(h.transfer(h.init))
			h.Destroy([]driver.Object{h.texture})
			return h.Close()
		},
		"is not Concurrent": func(h *handOver) error {
			h.submit(h.init)
			_, err := h.SubmitOther([]driver.Op{h.upload})
			return err
		},
		"which is not awaited": func(*handOver) error {
			h := newHandOver(t, pixel.RGBA8, driver.Concurrent)
			h.submit(h.init)
			_, err := h.SubmitOther([]driver.Op{h.upload})
			h.ok(err)
			return h.trySubmit(h.upload)
		},
	} {
		if err := misuse(newHandOver(t, pixel.RGBA8, 0)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
