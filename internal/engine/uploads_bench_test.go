package engine_test

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// uploadCounter counts the texels that reach the main queue, which are all that the render thread can have copied.
type uploadCounter struct {
	driver.Driver
	bytes uint64
}

func (c *uploadCounter) Submit(ops []driver.Op) (uint64, error) {
	for i := range ops {
		if ops[i].Kind == driver.OpUpload {
			c.bytes += ops[i].Size
		}
	}
	return c.Driver.Submit(ops)
}

// BenchmarkStreamIn times the render thread's calls in each frame, at 120 frames a second, while over
// 1 GiB streams in. A frame uses 100 textures, of which two are new and evict two others.
func BenchmarkStreamIn(b *testing.B) {
	for _, c := range []struct {
		name string
		opts vulkan.Options
		vram uint64
	}{
		{"main queue", vulkan.Options{}, 512 * MiB},
		{"transfer queue", vulkan.Options{TransferQueue: true}, 512 * MiB},
		{"transfer queue and dedicated blocks", vulkan.Options{TransferQueue: true}, 256 * MiB},
		{"host copy", vulkan.Options{HostImageCopy: true}, 512 * MiB},
	} {
		b.Run(c.name, func(b *testing.B) {
			var frames []time.Duration
			var onMain uint64
			for b.Loop() {
				spent, bytes := streamIn(b, c.opts, c.vram)
				frames, onMain = append(frames, spent...), onMain+bytes
			}
			slices.Sort(frames)
			for unit, at := range map[string]int{"µs-median": len(frames) / 2, "µs-p99": len(frames) * 99 / 100, "µs-worst": len(frames) - 1} {
				b.ReportMetric(float64(frames[at].Microseconds()), unit)
			}
			b.ReportMetric(float64(onMain)/MiB/float64(b.N), "MiB-on-main")
			b.ReportMetric(float64(len(frames)), "frames")
		})
	}
}

// openForUploads opens a device, and skips the benchmark if that lacks the way to upload that the options ask for.
func openForUploads(b *testing.B, opts vulkan.Options) *device.Device {
	dev, err := vulkan.Open(opts)
	if err != nil {
		testenv.Missing(b, "a Vulkan driver", err)
	}
	if u := (*driver.Device)(dev).Driver().Uploaders(); opts.TransferQueue && u.Queue == nil || opts.HostImageCopy && u.Filler == nil {
		_ = dev.Close()
		b.Skip("this driver cannot upload so")
	}
	return dev
}

func streamIn(b *testing.B, opts vulkan.Options, vram uint64) (frames []time.Duration, onMain uint64) {
	const view, newInAFrame, period = 100, 2, time.Second / 120
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	dev := openForUploads(b, opts)
	defer dev.Close()
	counter := &uploadCounter{Driver: (*driver.Device)(dev).Driver()}
	m, err := resmgr.New((*device.Device)(driver.NewDevice(counter)), resmgr.Options{
		Profile: budget.Profile{VRAM: budget.Budget{Limit: vram}, UploadPerFrame: 4 * MiB}, StagingSize: 32 * MiB, Report: io.Discard,
	})
	f := &field{m, b, make([]resmgr.Texture, 1300)}
	f.ok(err)
	defer m.Close()
	desc := evictable("tile", 1024)
	desc.Format = pixel.BC7
	content := bytes.NewReader(noise(1, contentSize(desc)))
	for i := range f.textures {
		f.textures[i], err = m.NewTextureFrom(desc, content)
		f.ok(err)
	}
	f.ok(m.WaitIdle())
	counter.bytes = 0
	before := m.Snapshot().Transfers.Uploaded
	runtime.GC()

	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for at := 0; at+view <= len(f.textures); at += newInAFrame {
		<-ticker.C
		start := time.Now()
		f.ok(m.BeginFrame())
		for _, tex := range f.textures[at : at+view] {
			_, err := m.UseTexture(tex)
			f.ok(err)
		}
		f.ok(m.EndFrame())
		// The first textures were made whole, so nothing streams until the view has passed them.
		if spent := time.Since(start); (at+view)*contentSize(desc) > int(vram) {
			frames = append(frames, spent)
		}
	}
	if streamed := m.Snapshot().Transfers.Uploaded - before; streamed < 1<<30 {
		b.Errorf("only %d MiB streamed in", streamed/MiB)
	}
	return frames, counter.bytes
}

// BenchmarkHostCopy takes turns between staging and host image copy. Each makes a texture of 4 MiB and waits until the device has it.
func BenchmarkHostCopy(b *testing.B) {
	desc, pixels := square("texture", 1024), noise(1, 4*MiB)
	var fields [2]field
	var times [2][]time.Duration
	for i := range fields {
		dev := openForUploads(b, vulkan.Options{HostImageCopy: i == 1})
		b.Cleanup(func() { _ = dev.Close() })
		m, err := resmgr.New(dev, resmgr.Options{Report: io.Discard})
		fields[i] = field{Manager: m, tb: b}
		fields[i].ok(err)
		b.Cleanup(func() { _ = m.Close() })
	}
	for b.Loop() {
		for i, f := range fields {
			start := time.Now()
			tex, err := f.NewTexture(desc, pixels)
			f.ok(errors.Join(err, f.WaitIdle()))
			times[i] = append(times[i], time.Since(start))
			f.ok(f.Release(tex))
		}
	}
	for i, unit := range [...]string{"µs-staged", "µs-host-copy"} {
		slices.Sort(times[i])
		b.ReportMetric(float64(times[i][b.N/2].Microseconds()), unit)
	}
}
