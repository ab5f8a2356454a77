package loader_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/loader"
)

// unvalidated is a Manager on Vulkan as a program ships with it.
func unvalidated(b *testing.B) *resmgr.Manager {
	dev, err := vulkan.Open(vulkan.Options{})
	if err != nil {
		testenv.Missing(b, "a Vulkan driver", err)
	}
	b.Cleanup(func() { check(b, dev.Close()) })
	return manager(b, dev)
}

// timeLoad times a load until the device has it. It then frees the device's memory, so that the next allocates anew.
func timeLoad(b *testing.B, m *resmgr.Manager, path string) (time.Duration, []string) {
	start := time.Now()
	a := must(loader.Load(m, path, loader.Options{OnCreate: m.Flush}))
	check(b, m.WaitIdle())
	took := time.Since(start)
	check(b, errors.Join(a.Release(), m.WaitIdle()))
	return took, a.Files
}

// BenchmarkLamp sets a whole load, with mips and upload, beside only decoding
// the same images one after another with the standard library.
func BenchmarkLamp(b *testing.B) {
	path := testenv.Corpus(b, "scenes", "LightsPunctualLamp", "LightsPunctualLamp.gltf")
	m := unvalidated(b)
	var loading, decoding time.Duration
	for b.Loop() {
		took, files := timeLoad(b, m, path)
		loading += took
		start := time.Now()
		for _, file := range files[1:] {
			if loader.Recognizes(file) {
				_, _, err := image.Decode(bytes.NewReader(must(os.ReadFile(file))))
				check(b, err)
			}
		}
		decoding += time.Since(start)
	}
	b.ReportMetric(loading.Seconds()/decoding.Seconds(), "load/decode")
	b.ReportMetric(loading.Seconds()*1e3/float64(b.N), "load-ms")
}

// BenchmarkTextureFile sets a load from the page cache, hashing included, beside
// reading the file into a buffer that is reused and copying it once into newly
// allocated device memory. Above 1, the load is the faster.
func BenchmarkTextureFile(b *testing.B) {
	for _, c := range []struct {
		name                 string
		dxgi, side, perTexel uint32
	}{{"BC7", 98, 2048, 1}, {"BC7", 98, 4096, 1}, {"RGBA8", 28, 2048, 4}, {"RGBA8", 28, 4096, 4}} {
		size := int(c.side * c.side * c.perTexel)
		b.Run(fmt.Sprintf("%s/%dMiB", c.name, size>>20), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "texture.dds")
			file := fixture.DDS(c.dxgi, c.side, c.side, 1, 1, false, fixture.Noise(size/4, 1, 0).Pix)
			check(b, os.WriteFile(path, file, 0o600))
			m := unvalidated(b)
			var loading, copying, ratios []float64
			for b.Loop() {
				took, _ := timeLoad(b, m, path)
				start := time.Now()
				f := must(os.Open(path))
				must(io.ReadFull(f, file))
				memory := must(m.Allocator().Alloc(device.Requirements{Size: uint64(len(file)), TypeBits: ^uint32(0), Linear: true},
					device.AllocOptions{Placement: device.Placement{Required: device.DeviceLocal | device.HostVisible}}))
				copy(memory.Mapped, file)
				peer := time.Since(start).Seconds()
				loading, copying, ratios = append(loading, took.Seconds()), append(copying, peer), append(ratios, peer/took.Seconds())
				check(b, errors.Join(f.Close(), m.Allocator().Free(memory), m.WaitIdle()))
			}
			b.ReportMetric(median(ratios), "speed/peer")
			b.ReportMetric(median(loading)*1e3, "load-ms")
			b.ReportMetric(median(copying)*1e3, "peer-ms")
		})
	}
}

func median(figures []float64) float64 { return slices.Sorted(slices.Values(figures))[len(figures)/2] }

// BenchmarkManyTextures starts many loads at once. The time for each does not rise with their number.
func BenchmarkManyTextures(b *testing.B) {
	for _, n := range []int{4000, 40000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			files := fstest.MapFS{}
			for i := range n {
				files[fmt.Sprint(i, ".dds")] = &fstest.MapFile{Data: fixture.DDS(28, 4, 4, 1, 1, false, fmt.Appendf(nil, "%64d", i))}
			}
			for b.Loop() {
				m := must(resmgr.New(testdev.Sim(b, sim.Options{}), resmgr.Options{Report: io.Discard}))
				l := must(loader.New(m, files, loader.Options{}))
				var loads []*loader.TextureLoad
				for name := range files {
					loads = append(loads, l.Texture(name, loader.Request{}))
				}
				for _, load := range loads {
					check(b, load.Wait())
				}
				check(b, errors.Join(m.BeginFrame(), m.EndFrame()))
				for _, load := range loads {
					check(b, load.Release())
				}
				check(b, errors.Join(l.Close(), m.Close()))
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e6/float64(b.N*n), "µs/texture")
		})
	}
}
