package engine_test

import (
	"errors"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/pixel"
)

// vulkanWith opens a validated device that has other options too.
func vulkanWith(t *testing.T, o vulkan.Options) *device.Device {
	o.Validate, o.OnMessage = true, func(message string) { t.Errorf("Vulkan: %s", message) }
	dev, err := vulkan.Open(o)
	if err != nil {
		testenv.Missing(t, "a Vulkan driver with the validation layer", err)
	}
	t.Cleanup(func() {
		if err := dev.Close(); err != nil {
			t.Error(err)
		}
	})
	return dev
}

func TestBuffersShareAVkBufferUnlessSeparate(t *testing.T) {
	for _, o := range []vulkan.Options{{}, {SeparateBuffers: true}, {Labels: true}} {
		r := newRig(t, vulkanWith(t, o), resmgr.Options{AlwaysStage: true})
		var natives [2]resmgr.NativeBuffer
		buffers := [2]resmgr.Buffer{r.buffer("a", noise(0, 1001)), r.buffer("b", noise(1, 1001))}
		for i, b := range buffers {
			var err error
			natives[i], err = r.UseBuffer(b)
			r.ok(err)
			r.holds(b, noise(uint64(i), 1001))
		}
		a, b := natives[0], natives[1]
		if separate := o.SeparateBuffers || o.Labels; separate != (a.Buffer != b.Buffer) || separate != (a.Offset == b.Offset) || a.Serial == b.Serial {
			t.Errorf("with %+v the buffers are %+v", o, natives)
		}
	}
}

// Vulkan wants a copy's offset in its buffer to be a multiple of the texel's size, here 12.
func TestStartedReadsOfOddTexels(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		pixels := make([]byte, 4*4*12)
		for i := range pixels {
			pixels[i] = byte(i % 61)
		}
		tex, err := r.NewTexture(resmgr.TextureDesc{Format: pixel.RGB32F, Width: 4, Height: 4}, pixels)
		if errors.Is(err, errors.ErrUnsupported) {
			t.Skip(err)
		}
		r.ok(err)
		// These keep the reads' own buffers from the start of a block.
		for range 3 {
			_, err := r.Allocator().Alloc(device.Requirements{Size: 64, Align: 64, TypeBits: ^uint32(0), Linear: true},
				device.AllocOptions{Placement: device.Placement{Access: device.Readback}})
			if !errors.Is(err, errors.ErrUnsupported) {
				r.ok(err)
			}
			got := make([]byte, len(pixels))
			_, err = r.StartReadTexture(tex, resmgr.Region{}, got)
			if r.ok(errors.Join(err, r.WaitIdle())); string(got) != string(pixels) {
				t.Errorf("read %v", got)
			}
		}
	})
}
