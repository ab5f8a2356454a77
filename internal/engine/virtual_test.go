package engine_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/pixel"
)

func TestTilesHoldTheirTexels(t *testing.T) {
	opts := limited(32 * MiB)
	opts.AtlasSize = 3 * MiB
	onEach(t, opts, func(_ *testing.T, r *rig) {
		for _, desc := range []resmgr.VirtualDesc{
			{Format: pixel.RGBA8, Width: 1024, Height: 512},
			{Format: pixel.RGBA8, Width: 771, Height: 257, Layers: 2},
			{Format: pixel.BC7, Width: 1030, Height: 518},
			{Format: pixel.R8, Width: 1024, Height: 1024, Levels: 2},
			{Format: pixel.RGBA8, Width: 5, Height: 3},
		} {
			for _, desc.Atlas = range []bool{false, true} {
				v := r.terrain(desc)
				v.isTrue()
				for _, x := range []int{0, desc.Width / 2} {
					v.stare(resmgr.Region{X: x, Width: desc.Width / 2})
					v.is(resmgr.Ready)
					v.isTrue()
				}
				r.ok(r.Release(v.Texture))
			}
		}
	})
}

func TestTilesAreBoundAndUnboundOnRADV(t *testing.T) {
	testenv.Heavy(t)
	realdriver.On(t, "vangogh", func(t *testing.T) {
		r := newRig(t, testdev.Vulkan(t), limited(16*MiB))
		v := r.terrain(terrainDesc(16384, false))
		for x := range 4 {
			v.stare(resmgr.Region{X: x * 4000, Width: 1000, Height: 1000})
		}
		r.limit = 16 * MiB
		r.ok(r.SetProfile(limited(4 * MiB).Profile))
		v.stare(resmgr.Region{Width: 1000, Height: 1000})
		if !v.tiles().Sparse || r.Snapshot().Transfers.Evicted == 0 {
			t.Error("no tile was unbound")
		}
	})
}

type countedSource struct {
	io.ReaderAt
	bytes atomic.Int64
}

func (s *countedSource) ReadAt(p []byte, offset int64) (int, error) {
	s.bytes.Add(int64(len(p)))
	return s.ReaderAt.ReadAt(p, offset)
}

func TestASourceIsReadByTile(t *testing.T) {
	onBothPaths(t, func(t *testing.T, atlas bool) {
		r := simRig(t, limited(32*MiB))
		desc := resmgr.VirtualDesc{Format: pixel.BC1, Width: 2050, Height: 1026, Layers: 2, Atlas: atlas}
		var all []byte
		for level := range 12 {
			for layer := range 2 {
				w, h := pixel.LevelExtent(desc.Width, level), pixel.LevelExtent(desc.Height, level)
				part := make([]byte, (w+3)/4*((h+3)/4)*8)
				paint(part, desc.Format, uint32(r.seeds+1), resmgr.Region{Level: level, Layer: layer, Width: w})
				all = append(all, part...)
			}
		}
		src := &countedSource{ReaderAt: bytes.NewReader(all)}
		desc.Source = src
		v := r.terrain(desc)
		if read := src.bytes.Load(); read > 2*tileBytes {
			t.Errorf("making it read %d of %d bytes", read, len(all))
		}
		v.stare(resmgr.Region{X: 1500, Y: 700, Layer: 1})
		if v.isTrue(); v.byLevel()[0] != 9 {
			t.Errorf("by level it has %v", v.byLevel())
		}
	})
}

func TestWhatCannotBeSparseTakesTheAtlas(t *testing.T) {
	r := newRig(t, testdev.Sim(t, sim.Options{Layout: "like:mali-g52"}), limited(32*MiB))
	other := simRig(t, limited(32*MiB))
	for v, sparse := range map[*terrain]bool{
		r.terrain(terrainDesc(4096, false)): false, other.terrain(terrainDesc(65536, false)): false, other.terrain(terrainDesc(4096, false)): true,
	} {
		v.stare(resmgr.Region{X: 4000, Y: 4000, Width: 9, Height: 9})
		if n, err := v.r.UseVirtual(v.Texture); err != nil || n.Sparse != sparse {
			t.Errorf("%d texels: %+v, %v", v.desc.Width, n, err)
		}
		v.isTrue()
	}
}

func TestAJumpSettlesSoonAndUploadsLittle(t *testing.T) {
	onBothPaths(t, func(t *testing.T, atlas bool) {
		r := newRig(t, testdev.Sim(t, sim.Options{Latency: 100, NoContent: true}), limited(64*MiB))
		v := r.terrain(terrainDesc(16384, atlas))
		first, _ := r.UseVirtual(v.Texture)
		const jumps, sampled = 6, 16*16 + 8*8 // a trilinear filter reads two levels
		for i := range jumps {
			// Feedback takes two further frames.
			if frames := v.stare(resmgr.Region{X: i * 2048, Y: i * 2048, Width: 2048, Height: 2048}); frames > 8 {
				t.Errorf("jump %d took %d frames", i, frames)
			}
			v.is(resmgr.Ready)
		}
		if got := r.Snapshot().Transfers; got.Uploaded > jumps*sampled*tileBytes*12/10 || got.Evicted == 0 {
			t.Errorf("for %d tiles: %+v", jumps*sampled, got)
		}
		if last, _ := r.UseVirtual(v.Texture); last != first {
			t.Errorf("its native objects went from %+v to %+v", first, last)
		}
	})
}

func TestAViewThatDoesNotFitIsCoarsenedEvenlyAndStaysSo(t *testing.T) {
	onBothPaths(t, func(t *testing.T, atlas bool) {
		r := simRig(t, limited(12*MiB))
		v, all := r.terrain(terrainDesc(4096, atlas)), resmgr.Region{}
		v.stare(all)
		v.is(resmgr.Partial)
		before := r.Snapshot().Transfers.Uploaded
		for i := range 700 {
			if v.look(all); r.Streaming() {
				t.Fatalf("it streams again in frame %d", i)
			}
		}
		if got := v.byLevel(); [4]int(got[:4]) != [4]int{0, 0, 64, 16} || r.Snapshot().Transfers.Uploaded != before {
			t.Errorf("by level it has %v", got)
		}
		r.allocatesNothing(func() {
			r.ok(r.Request(v.Texture, all))
			r.ok(r.BeginFrame())
			_, err := r.UseVirtual(v.Texture)
			r.ok(errors.Join(err, r.EndFrame()))
		})
		v.stare(resmgr.Region{Width: 512, Height: 512})
		v.is(resmgr.Ready)
	})
}

func TestTilesAndTexturesEvictEachOther(t *testing.T) {
	r := simRig(t, limited(16*MiB))
	var textures []resmgr.Resource
	for range 8 {
		textures = append(textures, r.texture(resmgr.TextureDesc{Format: pixel.RGBA8, Width: 512, Height: 512, Levels: resmgr.AllLevels, Evictable: true}, nil))
	}
	whole := func() (count int) {
		for _, tex := range textures {
			if state, _ := r.State(tex); state == resmgr.Ready {
				count++
			}
		}
		return count
	}
	r.frame(textures...)
	v, wide, far := r.terrain(terrainDesc(4096, false)), resmgr.Region{Width: 1536, Height: 1280}, resmgr.Region{Level: 3}
	v.stare(wide)
	if v.is(resmgr.Ready); whole() > 4 {
		t.Errorf("%d unused textures are whole", whole())
	}
	v.stare(far, textures...)
	if v.is(resmgr.Ready); whole() != 8 {
		t.Errorf("%d textures are whole beside %v tiles", whole(), v.byLevel())
	}
	// When both are wanted, both give, and then nothing moves.
	v.stare(wide, textures...)
	v.is(resmgr.Partial)
	before := r.Snapshot().Transfers.Uploaded
	for range 700 {
		v.look(wide, textures...)
	}
	if after := r.Snapshot().Transfers.Uploaded; after != before || v.byLevel()[1] < 30 {
		t.Errorf("%d more bytes were uploaded, and by level it has %v", after-before, v.byLevel())
	}
	// What cannot do with less takes needed tiles too, even inside a frame.
	v.stare(wide)
	r.ok(r.BeginFrame())
	b, err := r.NewBuffer(resmgr.BufferDesc{Size: 12 * MiB}, nil)
	r.ok(errors.Join(err, r.use(b), r.EndFrame()))
	v.stare(wide)
	v.is(resmgr.Partial)
	r.ok(r.Release(b))
	r.ok(r.WaitIdle())
	v.stare(wide)
	v.is(resmgr.Ready)
	v.isTrue()
}

func TestTilesKeepToTheirBudgets(t *testing.T) {
	onBothPaths(t, func(t *testing.T, atlas bool) {
		opts := limited(32 * MiB)
		opts.AtlasSize, opts.Profile.UploadPerFrame = 7*MiB, 5*tileBytes
		r, desc := simRig(t, opts), terrainDesc(1024, atlas)
		r.limit, desc.Category = 32*MiB, "world"
		v, all := r.terrain(desc), resmgr.Region{}
		v.stare(all)
		if v.is(resmgr.Ready); r.Snapshot().Transfers.PeakFrame > 5*tileBytes+KiB {
			t.Errorf("%+v", r.Snapshot().Transfers)
		}
		lowered := []budget.Profile{
			{VRAM: opts.Profile.VRAM, RAM: budget.Budget{Limit: 800 * KiB}, Categories: []budget.Category{{Name: "world", Budget: budget.Budget{Limit: 2 * MiB}}}},
			limited(3 * MiB).Profile,
		}
		if atlas {
			lowered = lowered[:1]
		}
		for _, p := range lowered {
			r.ok(r.SetProfile(p))
			v.stare(all)
			for _, b := range r.Snapshot().Budgets {
				if b.Limit != 0 && b.Peak > b.Limit || v.byLevel()[1] != 16 {
					t.Errorf("%+v, with %v tiles by level", b, v.byLevel())
				}
			}
			v.isTrue()
			r.ok(r.SetProfile(opts.Profile))
			v.stare(all)
			v.is(resmgr.Ready)
		}
	})
}

func TestABadSourceLeavesACoarserTileAndAFinding(t *testing.T) {
	for finding, bad := range map[string]func(healed chan struct{}) error{
		"an injected fault": func(chan struct{}) error { return errInjected },
		"panicked: oh":      func(chan struct{}) error { panic("oh") },
		"has not answered":  func(healed chan struct{}) error { <-healed; return nil },
	} {
		onBothPaths(t, func(t *testing.T, atlas bool) {
			synctest.Test(t, func(t *testing.T) {
				r, desc, healed := simRig(t, limited(32*MiB)), terrainDesc(512, atlas), make(chan struct{})
				desc.Read = func(_ []byte, at resmgr.Region) error {
					select {
					case <-healed:
					default:
						if at.Level == 0 && at.Y == 0 {
							return bad(healed)
						}
					}
					return nil
				}
				v, other := r.terrain(desc), r.terrain(terrainDesc(512, atlas))
				for frame := range 20 {
					r.ok(errors.Join(r.Request(v.Texture, resmgr.Region{}), r.Request(other.Texture, resmgr.Region{})))
					r.frame()
					if time.Sleep(20 * time.Millisecond); frame == 5 {
						other.is(resmgr.Ready)
					}
				}
				if v.is(resmgr.Partial); v.byLevel()[0] != 12 || !strings.Contains(r.unavailable(), finding) {
					t.Errorf("by level it has %v, and the finding is %q", v.byLevel(), r.unavailable())
				}
				if err := r.WaitResident(v.Texture); err == nil || !strings.Contains(err.Error(), finding) {
					t.Errorf("WaitResident gave %v", err)
				}
				if r.frame(); r.Streaming() {
					t.Error("it still streams")
				}
				v.isTrue()
				close(healed)
				synctest.Wait()
				r.ok(r.WaitResident(v.Texture))
				if v.is(resmgr.Ready); r.unavailable() != "" {
					t.Errorf("the finding stays: %s", r.unavailable())
				}
				v.isTrue()
			})
		})
	}
}

func TestAVirtualTextureThatCannotBeMadeLeavesNothing(t *testing.T) {
	onBothPaths(t, func(t *testing.T, atlas bool) {
		r := simRig(t, limited(16*MiB))
		before := r.Snapshot().Budgets
		good := func([]byte, resmgr.Region) error { return nil }
		for _, c := range []struct {
			change func(*resmgr.VirtualDesc)
			want   error
			words  string
		}{
			{func(d *resmgr.VirtualDesc) { d.Read = nil }, resmgr.ErrInvalid, "Source and Read"},
			{func(d *resmgr.VirtualDesc) { d.Source = bytes.NewReader(nil) }, resmgr.ErrInvalid, "only one"},
			{func(d *resmgr.VirtualDesc) { d.Read, d.Source = nil, bytes.NewReader(nil) }, io.ErrUnexpectedEOF, "level"},
			{func(d *resmgr.VirtualDesc) { d.Read = func([]byte, resmgr.Region) error { return errInjected } }, errInjected, "terrain"},
			{func(d *resmgr.VirtualDesc) { d.Width = 65537 }, resmgr.ErrInvalid, "65536"},
			{func(d *resmgr.VirtualDesc) { d.Format = pixel.R32UI }, resmgr.ErrInvalid, "filtered"},
			{func(d *resmgr.VirtualDesc) { d.Levels = 1 }, resmgr.ErrOverBudget, "64.0 MiB"},
			{func(d *resmgr.VirtualDesc) { d.Width, d.Height, d.Layers = 65536, 65536, 100 }, errors.ErrUnsupported, "FeedbackSize"},
		} {
			desc := terrainDesc(4096, atlas)
			desc.Read = good
			c.change(&desc)
			_, err := r.NewVirtualTexture(desc)
			wantError(t, err, c.want, c.words)
			r.ok(errors.Join(r.Validate(), r.WaitIdle()))
			if s := r.Snapshot(); len(s.Resources) > 0 || s.Budgets[0].Used != before[0].Used || s.Budgets[1].Used != before[1].Used {
				t.Fatalf("%v left %+v and %+v", err, s.Resources, s.Budgets)
			}
		}
	})
}

func TestCallsOnAVirtualTexture(t *testing.T) {
	opts := limited(16 * MiB)
	opts.Bindless = true
	r := simRig(t, opts)
	v, plain := r.terrain(terrainDesc(1024, true)), r.texture(square("plain", 4), nil)
	tex := v.Texture
	errOf := func(_ any, err error) error { return err }
	for _, err := range []error{
		errOf(r.UseTexture(tex)), errOf(r.PeekTexture(tex)), errOf(r.ReadTexture(tex, 0)), errOf(r.UseView(tex, resmgr.View{})), errOf(r.FeedbackID(tex)),
		r.WriteTexture(tex, resmgr.Region{Level: 10}, make([]byte, 4), 0), r.GenerateMips(tex), r.Pin(tex), r.Hint(tex, 1),
		r.ReplaceTexture(tex, plain), r.ReplaceTexture(plain, tex),
	} {
		wantError(t, err, resmgr.ErrInvalid, "terrain", "it is virtual")
	}
	wantError(t, errOf(r.UseVirtual(plain)), resmgr.ErrInvalid, "not virtual")
	wantError(t, r.Request(tex, resmgr.Region{X: 1024}), resmgr.ErrInvalid, "outside")

	var err error
	v.Texture, err = r.MoveTexture(tex)
	r.ok(errors.Join(err, r.Release(plain), r.Request(v.Texture, resmgr.Region{Level: 1}), r.WaitResident(v.Texture)))
	v.is(resmgr.Ready)
	v.isTrue()
	wantError(t, r.Close(), resmgr.ErrLeaked)
	if text := r.report.String(); !strings.Contains(text, "terrain") || strings.Contains(text, "atlas of") {
		t.Errorf("Close reports:\n%s", text)
	}
}
