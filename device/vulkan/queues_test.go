//go:build cgo

package vulkan_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
	"github.com/resmgr/resmgr/pixel"
)

// renderer is an application with a queue of a second family, which resmgr never submits to.
type renderer struct {
	vk.Device
	queue           uintptr
	pool, semaphore uint64
	dev             *device.Device
	m               *resmgr.Manager
}

func newRenderer(t *testing.T, timeout time.Duration) *renderer {
	h, err := vulkan.HandlesOf(testdev.VulkanWith(t, vulkan.Options{TransferQueue: true}))
	check(t, err)
	instance, err := vk.Loader(uintptr(h.GetInstanceProcAddr)).Instance(h.Instance, h.APIVersion)
	check(t, err)
	t.Cleanup(instance.Unload)
	gpu, err := instance.GPU(h.PhysicalDevice)
	check(t, err)
	r := &renderer{queue: h.TransferQueue}
	r.Device, err = gpu.Device(h.Device, vk.Features{TimelineSemaphore: true}, false)
	check(t, err)
	t.Cleanup(r.Unload)
	r.pool, err = r.CreatePool(h.TransferFamily)
	check(t, err)
	t.Cleanup(func() { r.DestroyPool(r.pool) })
	r.semaphore, err = r.CreateTimeline()
	check(t, err)
	t.Cleanup(func() { r.DestroySemaphore(r.semaphore) })

	h.TransferQueue, h.OtherFamilies = 0, []uint32{h.TransferFamily}
	r.dev = attach(t, h)
	r.m, err = resmgr.New(r.dev, resmgr.Options{AlwaysStage: true, Timeout: timeout})
	check(t, err)
	t.Cleanup(func() { check(t, r.m.Close()) })
	return r
}

func TestQueuesOnOtherDrivers(t *testing.T) {
	testenv.Heavy(t)
	realdriver.EachSoftware(t, func(t *testing.T) {
		if !strings.HasSuffix(realdriver.Current(), "discrete") {
			t.Skip("one driver with several families will do")
		}
		followTheManual(t, true)
	})
}

func TestQueuesOnRADV(t *testing.T) {
	testenv.Heavy(t)
	realdriver.On(t, "vangogh", func(t *testing.T) { followTheManual(t, false) })
}

// followTheManual takes the steps of "Several queues" in docs/vulkan.md. The work on the other queue copies a texture to a buffer.
func followTheManual(t *testing.T, executes bool) {
	r, pixels := newRenderer(t, 0), bytes.Repeat([]byte("async compute..."), 64)
	m := r.m
	check(t, m.BeginFrame())
	tex, err := m.NewTexture(resmgr.TextureDesc{Format: pixel.RGBA8, Width: 16, Height: 16, Usage: resmgr.Sampled | resmgr.Concurrent}, pixels)
	check(t, err)
	buf, err := m.NewBuffer(resmgr.BufferDesc{Size: uint64(len(pixels)), Usage: resmgr.Storage | resmgr.Concurrent}, make([]byte, len(pixels)))
	check(t, err)
	from, err := m.UseTexture(tex)
	check(t, err)
	to, err := m.UseBuffer(buf)
	check(t, err)
	var uploaded vk.Point
	uploaded.Semaphore, uploaded.Value, err = vulkan.Submitted(r.dev)
	if check(t, err); uploaded.Value == 0 {
		t.Error("Submitted names nothing to wait for")
	}

	batch, err := r.CreateBatch(r.pool)
	check(t, err)
	rec, err := r.Begin(batch)
	check(t, err)
	there := vk.Transition{Image: from.Image, Aspect: vk.AspectColor, Levels: 1, Layers: 1, From: from.Layout, To: vk.LayoutTransferSrc}
	back := there
	back.From, back.To = there.To, there.From
	rec.Barrier(true, false, []vk.Transition{there})
	rec.CopyImage(false, to.Buffer, to.Offset, from.Image, vk.AspectColor, driver.Region{Layers: 1, Width: 16, Height: 16, Depth: 1})
	rec.Barrier(false, true, []vk.Transition{back})
	check(t, rec.End())
	check(t, r.Submit(r.queue, batch, true, []vk.Point{uploaded}, vk.Point{Semaphore: r.semaphore, Value: 1}))
	check(t, vulkan.Await(r.dev, r.semaphore, 1))

	check(t, m.WriteTexture(tex, resmgr.Region{}, make([]byte, len(pixels)), 0))
	check(t, m.WriteBuffer(buf, 0, []byte("after")))
	check(t, m.Release(tex))
	check(t, m.EndFrame())
	got, err := m.ReadBuffer(buf)
	if copy(pixels, "after"); err != nil || executes && !bytes.Equal(got, pixels) {
		t.Errorf("read %q, %v", got, err)
	}
	check(t, m.Release(buf))
	check(t, m.WaitIdle())
	if done, err := r.Wait(batch, uint64(time.Minute)); !done {
		t.Fatal(err)
	}
	r.DestroyBatch(r.pool, batch)
}

func TestAFrameEndsOnlyWithTheWorkThatWasNamed(t *testing.T) {
	r := newRenderer(t, 200*time.Millisecond)
	m := r.m
	check(t, m.BeginFrame())
	b, err := m.NewBuffer(resmgr.BufferDesc{Size: 64 << 20, Usage: resmgr.Storage | resmgr.Concurrent}, nil)
	check(t, err)
	_, err = m.UseBuffer(b)
	check(t, errors.Join(err, vulkan.Await(r.dev, r.semaphore, 1), m.Release(b), m.EndFrame()))
	held, _ := m.Budgets()
	if err := m.WaitIdle(); !errors.Is(err, device.ErrTimeout) {
		t.Errorf("WaitIdle gave %v", err)
	}
	vram, _ := m.Budgets()
	if _, finished := m.Frame(); finished != 0 || vram.Used != held.Used {
		t.Errorf("%d frames have finished, and vram has gone from %d to %d bytes", finished, held.Used, vram.Used)
	}

	check(t, r.Signal(vk.Point{Semaphore: r.semaphore, Value: 1}))
	check(t, m.WaitIdle())
	vram, _ = m.Budgets()
	if _, finished := m.Frame(); finished != 1 || vram.Used > held.Used-64<<20 {
		t.Errorf("%d frames have finished, and vram has gone from %d to %d bytes", finished, held.Used, vram.Used)
	}
}

func TestBadUsesOfOtherQueues(t *testing.T) {
	plain, with := testdev.Vulkan(t), testdev.VulkanWith(t, vulkan.Options{TransferQueue: true})
	own, _, err := vulkan.Submitted(with)
	check(t, err)
	_, _, withoutFeature := vulkan.Submitted(plain)
	attachWith := func(change func(*vulkan.Handles)) error {
		h, _ := vulkan.HandlesOf(plain)
		change(&h)
		_, err := vulkan.Attach(h)
		return err
	}
	for _, c := range []struct {
		want string
		err  error
	}{
		{"timelineSemaphore", withoutFeature},
		{"timelineSemaphore", vulkan.Await(plain, 1, 1)},
		{"the semaphore is zero", vulkan.Await(with, 0, 1)},
		{"the one from Submitted", vulkan.Await(with, own, 1)},
		{"no device", vulkan.Await(nil, 1, 1)},
		{"TransferQueue: it is the same handle as Queue", attachWith(func(h *vulkan.Handles) { h.TransferQueue = h.Queue })},
		{"TransferQueue: it needs the feature", attachWith(func(h *vulkan.Handles) { h.TransferQueue = 1 })},
		{"TransferFamily: it is 99", attachWith(func(h *vulkan.Handles) { h.TransferQueue, h.TransferFamily = 1, 99 })},
		{"OtherFamilies: it has 99", attachWith(func(h *vulkan.Handles) { h.OtherFamilies = []uint32{99} })},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", c.err, c.want)
		}
	}
}
