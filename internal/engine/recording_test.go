package engine_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/opengl"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
)

func unifiedSim(t *testing.T) *device.Device {
	return testdev.Sim(t, sim.Options{Layout: "apple-m1", Latency: 2})
}

// Workers get natives and frame data, while others write and replace, and the render thread flushes.
func TestManyGoroutinesRecordAFrame(t *testing.T) {
	for name, open := range map[string]func(*testing.T) *device.Device{
		"sim":    unifiedSim,
		"vulkan": func(t *testing.T) *device.Device { return testdev.Vulkan(t) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, open(t), limited(64*MiB))
			r.SkipWarmUp()
			const count, workers, spans = 40, 4, 30
			var textures []resmgr.Texture
			var buffers []resmgr.Buffer
			for i := range uint64(count) {
				desc := evictable("tile", 64)
				desc.Evictable = i%2 == 0
				textures, buffers = append(textures, r.texture(desc, nil)), append(buffers, r.plainBuffer(256*(i+1)))
			}
			var objects sync.Map // by serial
			consistent := func(serial uint64, native any, err error) {
				if first, _ := objects.LoadOrStore(serial, native); err != nil || first != native {
					t.Errorf("%+v and %+v have one serial: %v", first, native, err)
				}
			}
			sink := r.plainBuffer(64 * KiB)
			for frame := range uint64(12) {
				r.ok(r.BeginFrame())
				var got [workers][spans]resmgr.NativeBuffer
				seed := func(worker, span int) uint64 { return frame<<16 | uint64(worker<<8|span) }
				var wg sync.WaitGroup
				for w := range workers {
					wg.Go(func() {
						rng := rand.New(rand.NewPCG(frame, uint64(w)))
						for span := range spans {
							i := rng.IntN(count)
							tex, err := r.UseTexture(textures[i])
							consistent(tex.Serial, tex, err)
							b, err := r.UseBuffer(buffers[i])
							consistent(b.Serial, b, err)
							data := noise(seed(w, span), 4+4*rng.IntN(1000*int(frame+1)))
							if span%2 == 0 {
								got[w][span], err = r.FrameData(data)
							} else {
								var mapped []byte
								mapped, got[w][span], err = r.MapFrameData(len(data))
								copy(mapped, data)
							}
							if i < count/4 {
								with, made := r.NewBuffer(resmgr.BufferDesc{Size: 256, Usage: resmgr.Vertex}, make([]byte, 256))
								err = errors.Join(err, made, r.ReplaceBuffer(buffers[i], with), r.WriteBuffer(buffers[i+count/4], 0, data[:4]))
							}
							if err = errors.Join(err, r.MarkUsed(textures[:i], buffers[i:])); err != nil {
								t.Error(err)
							}
						}
					})
				}
				r.ok(r.Flush())
				wg.Wait()

				dst, err := r.UseBuffer(sink)
				r.ok(err)
				for w := range workers {
					span := (int(frame) + 7*w) % spans
					src := got[w][span]
					ring := src
					ring.Offset, ring.Address = 0, src.Address-min(src.Address, src.Offset)
					r.ok(r.CopyOnGPU(ring, dst, src.Offset, 0, src.Size))
					if all, err := r.ReadBuffer(sink); err != nil || !bytes.HasPrefix(all, noise(seed(w, span), int(src.Size))) {
						t.Fatalf("frame %d: the GPU read other bytes from %+v: %v", frame, src, err)
					}
				}
				r.ok(r.EndFrame())
			}
		})
	}
}

func TestFrameDataHasItsAddress(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	r.ok(r.BeginFrame())
	first, err := r.FrameData([]byte{1})
	r.ok(err)
	_, second, err := r.MapFrameData(100)
	r.ok(errors.Join(err, r.EndFrame()))
	if first.Address == 0 || second.Offset == first.Offset || second.Address-first.Address != second.Offset-first.Offset {
		t.Errorf("%+v, then %+v", first, second)
	}
}

func TestOpenGLServesOtherGoroutinesWhatNeedsNoCall(t *testing.T) {
	r := newRig(t, testdev.OpenGL(t), resmgr.Options{})
	elsewhere := func(call func() error) error {
		done := make(chan error)
		go func() { done <- call() }()
		return <-done
	}
	frameData := func() error {
		_, _, err := r.MapFrameData(64)
		return err
	}
	early := r.buffer("early", noise(1, 64))
	r.ok(r.BeginFrame())
	r.ok(elsewhere(func() error { return r.use(early) }))
	late := r.buffer("late", noise(2, 64))
	wantError(t, elsewhere(func() error { return r.use(late) }), opengl.ErrNoContext)
	wantError(t, elsewhere(frameData), opengl.ErrNoContext)
	r.ok(errors.Join(r.EndFrame(), r.BeginFrame()))
	r.ok(elsewhere(func() error { return errors.Join(r.use(late), frameData()) }))
	r.ok(r.EndFrame())
	r.holds(late, noise(2, 64))
}
