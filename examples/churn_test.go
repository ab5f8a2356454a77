//go:build linux && cgo

package examples

import (
	"bytes"
	"context"
	"errors"
	"image"
	"sync"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

const (
	makers      = 8
	churnFrames = 1000
	churnSide   = 32 // the window's, in which each maker has a column
)

// A stripe is the texture and the vertices with which a maker fills its column for one frame.
type stripe struct {
	texture  resmgr.Texture
	vertices resmgr.Buffer
}

func stripeColor(maker, frame int) rgb {
	return rgb{uint8(frame), uint8(frame>>8*64 + maker*8), uint8(frame*37 + maker)}
}

func newStripe(m *resmgr.Manager, maker, frame int) (s stripe, err error) {
	c, side := stripeColor(maker, frame), 1+(frame*7+maker*13)%48
	texels := bytes.Repeat([]byte{c[0], c[1], c[2], 255}, side*side)
	desc := resmgr.TextureDesc{Name: "stripe", Format: pixel.RGBA8SRGB, Width: side, Height: side}
	if frame%2 == 0 {
		s.texture, err = m.NewTexture(desc, texels)
	} else if s.texture, err = m.NewTexture(desc, nil); err == nil {
		err = m.WriteTexture(s.texture, resmgr.Region{}, texels, 0)
	}
	if err != nil {
		return s, err
	}
	// Each stripe overhangs the window by its own amount, so that no two are alike.
	left, right, top := float32(maker)*2/makers-1, float32(maker+1)*2/makers-1, 1+float32(frame)/churnFrames
	corners := resmgr.Bytes([]float32{left, top, 0, left, -1, 0, right, top, 0, right, -1, 0})
	s.vertices, err = m.NewBuffer(resmgr.BufferDesc{Name: "stripe", Size: uint64(len(corners)), Usage: resmgr.Vertex}, corners)
	return s, err
}

// makeStripes makes each frame's stripe while the frame before is drawn. When one
// is taken, the last has been submitted, and is released while the GPU may still read it.
func makeStripes(ctx context.Context, m *resmgr.Manager, maker int, out chan<- stripe) error {
	defer close(out)
	release := func(s stripe) error {
		if s == (stripe{}) {
			return nil
		}
		return errors.Join(m.Release(s.texture), m.Release(s.vertices))
	}
	var last stripe
	for frame := 0; ; frame++ {
		next, err := newStripe(m, maker, frame)
		if err != nil {
			return err
		}
		select {
		case out <- next:
		case <-ctx.Done():
			return errors.Join(release(last), release(next))
		}
		if err := release(last); err != nil {
			return err
		}
		last = next
	}
}

func TestEightGoroutinesCreateAndReleaseWhileFramesAreDrawn(t *testing.T) {
	eachAPI(t, churnSide, churnSide, func(t *testing.T, w *viewer.Window) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		var stripes [makers]chan stripe
		for maker := range stripes {
			stripes[maker] = make(chan stripe)
			running.Go(func() {
				if err := makeStripes(ctx, w.Manager, maker, stripes[maker]); err != nil {
					t.Error(err)
				}
			})
		}

		// Frames are checked some frames late, since waiting for each would leave none in flight.
		const lag = 4
		var reads [lag]resmgr.Read
		var pictures [lag]*image.NRGBA
		f := viewer.Frame{Camera: headOn(1), Draws: make([]loader.Draw, makers), Materials: make([]loader.Material, makers)}
		for frame := range churnFrames + lag {
			slot := frame % lag
			if frame >= lag {
				must(t, reads[slot].Wait())
				checkStripes(t, pictures[slot], frame-lag)
			}
			if frame >= churnFrames {
				continue
			}
			for maker := range makers {
				setStripe(&f, maker, <-stripes[maker])
			}
			must(t, w.Draw(&f))
			var err error
			pictures[slot] = image.NewNRGBA(image.Rect(0, 0, churnSide, churnSide))
			reads[slot], err = w.Manager.StartReadTexture(w.Target(), resmgr.Region{}, pictures[slot].Pix)
			must(t, err)
		}
	})
}

func setStripe(f *viewer.Frame, maker int, s stripe) {
	f.Draws[maker] = loader.Draw{
		World: [16]float32{0: 1, 5: 1, 10: 1, 15: 1}, Mode: loader.TriangleStrip, Material: maker, VertexCount: 4,
		Attributes: map[string]loader.Stream{"POSITION": {Buffer: s.vertices, Stride: 12, Type: loader.Float32, Components: 3}},
	}
	sampler := loader.Sampler{MagFilter: loader.Nearest, MinFilter: loader.Nearest, WrapS: loader.Repeat, WrapT: loader.Repeat}
	f.Materials[maker] = loader.Material{
		BaseColor: [4]float32{1, 1, 1, 1}, Unlit: true,
		Slots: map[string]loader.Slot{loader.BaseColorSlot: {Texture: s.texture, Sampler: sampler, Transform: [6]float32{4: 0.7, 5: 0.7}}},
	}
}

func checkStripes(t *testing.T, picture *image.NRGBA, frame int) {
	t.Helper()
	for i := range churnSide * churnSide {
		x, y := i%churnSide, i/churnSide
		// Decoding and encoding sRGB may cost a step or two; the next frame's blue is 37 away.
		if got, want := rgb(picture.Pix[4*i:]), stripeColor(x*makers/churnSide, frame); got.distance(want) > 2 {
			t.Fatalf("frame %d: pixel %d, %d is %v, want %v", frame, x, y, got, want)
		}
	}
}
