package engine_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/pixel"
)

func contentSize(d resmgr.TextureDesc) int {
	layers := d.Layers
	if d.Cube {
		layers *= 6
	}
	size, _ := d.Format.TextureSize(d.Width, d.Height, d.Depth, layers, d.Levels)
	return int(size)
}

func TestEveryShapeReadsBack(t *testing.T) {
	shapes := []resmgr.TextureDesc{
		{Format: pixel.R8, Width: 5, Height: 5},
		{Format: pixel.R8, Width: 37, Height: 11, Levels: resmgr.AllLevels},
		{Format: pixel.RGBA8SRGB, Width: 700, Height: 9, Levels: 4},
		{Format: pixel.RG8, Width: 33, Height: 17, Layers: 5, Levels: resmgr.AllLevels},
		{Format: pixel.RGBA8, Width: 8, Height: 8, Array: true},
		{Format: pixel.RGBA16UI, Width: 16, Height: 16, Cube: true, Levels: resmgr.AllLevels},
		{Format: pixel.RGBA8, Width: 8, Height: 8, Cube: true, Layers: 2, Levels: 2},
		{Format: pixel.RGBA8, Width: 20, Height: 12, Depth: 9, Levels: resmgr.AllLevels},
		{Format: pixel.BC7, Width: 402, Height: 38, Levels: resmgr.AllLevels},
		{Format: pixel.BC1, Width: 40, Height: 40, Layers: 3, Levels: resmgr.AllLevels},
		{Format: pixel.D16, Width: 16, Height: 16, Usage: resmgr.RenderTarget | resmgr.Sampled},
		{Format: pixel.RGBA8, Width: 16, Height: 16, Usage: resmgr.Storage},
	}
	// The smallest staging cuts content into slices, rows and parts of rows.
	for _, staging := range []uint64{0, 4 * KiB} {
		t.Run(fmt.Sprint("staging ", staging), func(t *testing.T) {
			onEach(t, resmgr.Options{StagingSize: staging}, func(_ *testing.T, r *rig) {
				for i, desc := range shapes {
					empty := r.texture(desc, nil)
					full, err := r.DescribeTexture(empty)
					r.ok(err)
					pixels := noise(uint64(i), contentSize(full))
					r.holds(r.texture(full, pixels), pixels)
					from, err := r.NewTextureFrom(desc, bytes.NewReader(pixels))
					r.ok(err)
					r.holds(from, pixels)
					r.ok(r.use(empty))
				}
			})
		})
	}
}

func TestTargetsWithoutContent(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		for _, desc := range []resmgr.TextureDesc{
			{Format: pixel.RGBA8, Width: 64, Height: 64, Samples: 4},
			{Format: pixel.D32F, Width: 64, Height: 64, Samples: 4},
			{Format: pixel.D24S8, Width: 64, Height: 64, Usage: resmgr.RenderTarget | resmgr.Transient},
		} {
			tex := r.texture(desc, nil)
			r.frame(tex)
			_, err := r.ReadTexture(tex, 0)
			wantError(t, err, resmgr.ErrInvalid, "cannot be written or read")
		}
	})
}

func TestCallersBytesAreCopied(t *testing.T) {
	for _, stage := range []bool{false, true} {
		onEach(t, resmgr.Options{AlwaysStage: stage, StagingSize: 64 * KiB}, func(_ *testing.T, r *rig) {
			for _, size := range []int{1, 1001, MiB + 3} {
				data, patch := noise(1, size), noise(2, size/2)
				want := slices.Concat(data[:size-len(patch)], patch)
				b := r.buffer("b", data)
				r.ok(r.WriteBuffer(b, uint64(size-len(patch)), patch))
				clear(data)
				clear(patch)
				r.holds(b, want)
			}
		})
	}
}

func TestRegionWriteWithPitch(t *testing.T) {
	onEach(t, resmgr.Options{}, func(_ *testing.T, r *rig) {
		want := make([]byte, 2*8*8+2*4*4)
		tex := r.texture(resmgr.TextureDesc{Format: pixel.R8, Width: 8, Height: 8, Layers: 2, Levels: 2}, want)
		r.ok(r.use(tex))
		r.ok(r.WriteTexture(tex, resmgr.Region{Level: 1, Layer: 1, X: 1, Y: 2, Width: 3}, []byte{1, 2, 3, 9, 9, 4, 5, 6}, 5))
		copy(want[128+16+2*4+1:], []byte{1, 2, 3, 0, 4, 5, 6})
		r.holds(tex, want)
	})
}

func TestUseSubmitsQueuedWritesThroughEveryHandle(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		a := r.buffer("b", noise(1, 64))
		b, err := r.RetainBuffer(a)
		r.ok(err)
		r.ok(r.BeginFrame())
		r.ok(r.use(a))
		r.ok(r.use(b))
		r.ok(r.WriteBuffer(a, 0, noise(2, 64)))
		before := r.spy.Counts().Submits
		r.ok(r.use(b))
		r.ok(r.use(a))
		if got := r.spy.Counts().Submits - before; got != 1 {
			t.Errorf("%d submits, want 1", got)
		}
	})
}

func TestGeneratedMips(t *testing.T) {
	onEach(t, resmgr.Options{}, func(_ *testing.T, r *rig) {
		desc := resmgr.TextureDesc{Format: pixel.R8, Width: 2, Height: 2, Levels: resmgr.AllLevels, GenerateMips: true}
		tex := r.texture(desc, []byte{0, 40, 80, 120})
		r.holds(tex, []byte{0, 40, 80, 120, 60})
		r.ok(r.WriteTexture(tex, resmgr.Region{Width: 1, Height: 1}, []byte{160}, 0))
		r.ok(r.GenerateMips(tex))
		r.holds(tex, []byte{160, 40, 80, 120, 100})
	})
}

func TestStartedReadsDoNotWait(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		data := noise(1, 64*64*4)
		buf, tex := r.buffer("b", data), r.texture(square("t", 64), data)
		r.ok(r.BeginFrame())
		r.spy.Fail(func(call string, _ int) error {
			if call == "Wait" {
				return errors.New("stalled")
			}
			return nil
		})
		part, row := make([]byte, 100), make([]byte, 64*4)
		first, err := r.StartReadBuffer(buf, 3, part)
		r.ok(err)
		second, err := r.StartReadTexture(tex, resmgr.Region{Y: 5, Height: 1}, row)
		r.ok(err)
		_, err = first.Poll()
		r.ok(err)
		r.spy.Fail(nil)
		r.ok(r.WriteBuffer(buf, 0, noise(2, 200)))
		r.ok(r.Release(tex))
		r.ok(r.EndFrame())
		r.ok(second.Wait())
		if done, err := first.Poll(); !done || err != nil || !bytes.Equal(part, data[3:103]) || !bytes.Equal(row, data[5*256:6*256]) {
			t.Errorf("done %v, %v, or the bytes differ", done, err)
		}
	})
}

type sourceFunc func([]byte) (int, error)

func (f sourceFunc) ReadAt(p []byte, _ int64) (int, error) { return f(p) }

func TestBadSources(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	desc, gone := resmgr.BufferDesc{Name: "mesh", Size: 100}, errors.New("disk gone")
	_, err := r.NewBufferFrom(desc, bytes.NewReader(make([]byte, 99)))
	wantError(t, err, io.ErrUnexpectedEOF, `"mesh"`, "99 of 100")
	_, err = r.NewBufferFrom(desc, sourceFunc(func([]byte) (int, error) { return 0, gone }))
	wantError(t, err, gone, `"mesh"`)
	_, err = r.NewBufferFrom(desc, nil)
	wantError(t, err, resmgr.ErrInvalid, "Source")
	func() {
		defer func() { _ = recover() }()
		_, _ = r.NewBufferFrom(desc, sourceFunc(func([]byte) (int, error) { panic("bug") }))
	}()
	if s := r.Snapshot(); len(s.Resources) != 0 || s.Budgets[1].Used != s.Heaps[0].Staging+s.Heaps[1].Staging {
		t.Errorf("left behind: %+v", s)
	}
}

func TestBytes(t *testing.T) {
	type vertex struct {
		Pos [2]uint16
		ID  uint32
	}
	if got := resmgr.Bytes([]vertex{{[2]uint16{0x0101, 0x0202}, 0x03030303}}); !bytes.Equal(got, []byte{1, 1, 2, 2, 3, 3, 3, 3}) {
		t.Errorf("got %v", got)
	}
	defer func() {
		if recover() == nil {
			t.Error("a pointer was accepted")
		}
	}()
	resmgr.Bytes([]struct{ P [1]*int }{{}})
}
