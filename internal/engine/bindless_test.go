package engine_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/handles"
)

func bindless(vram uint64) resmgr.Options {
	opts := limited(vram)
	opts.Bindless = true
	return opts
}

// table is a program's descriptors, which it renews only as Changed says.
type table struct {
	*rig
	textures []resmgr.Texture
	kept     map[resmgr.Texture]resmgr.NativeTexture
}

func (tb *table) fetch(tex resmgr.Texture) {
	tb.t.Helper()
	native, err := tb.PeekTexture(tex)
	if !errors.Is(err, resmgr.ErrPending) {
		tb.ok(err)
	}
	tb.kept[tex] = native
}

func (tb *table) begin() {
	tb.t.Helper()
	tb.ok(tb.BeginFrame())
	changed, _ := tb.Changed()
	for _, tex := range changed {
		tb.fetch(tex)
	}
}

// check fails if a native object differs from the one that is kept.
func (tb *table) check(after string) {
	tb.t.Helper()
	for tex, kept := range tb.kept {
		if now, _ := tb.PeekTexture(tex); kept.Serial != 0 && now != kept {
			tb.t.Fatalf("after %s, %v has changed from %+v to %+v", after, tex, kept, now)
		}
	}
}

func TestBindlessNativesChangeInBeginFrameAlone(t *testing.T) {
	onEach(t, bindless(12*MiB), func(t *testing.T, r *rig) {
		rng := rand.New(rand.NewPCG(1, 2))
		tb := &table{rig: r, kept: map[resmgr.Texture]resmgr.NativeTexture{}}
		content := map[resmgr.Texture][]byte{}
		create := func() (resmgr.Texture, []byte) {
			desc := evictable("tile", 256)
			data := noise(rng.Uint64(), contentSize(desc))
			tex, err := r.NewTextureFrom(desc, bytes.NewReader(data))
			r.ok(err)
			return tex, data
		}
		for range 60 {
			tex, data := create()
			tb.textures, content[tex] = append(tb.textures, tex), data
			tb.fetch(tex)
		}
		pick := func() resmgr.Texture { return tb.textures[rng.IntN(len(tb.textures))] }
		pendingOr := func(err error) {
			t.Helper()
			if !errors.Is(err, resmgr.ErrPending) {
				r.ok(err)
			}
		}
		var target resmgr.Texture
		calls := []func() string{
			func() string { r.ok(r.use(pick())); return "Use" },
			func() string { r.ok(r.Flush()); return "Flush" },
			func() string { r.ok(r.WaitIdle()); return "WaitIdle" },
			func() string { pendingOr(r.WaitResident(pick())); return "WaitResident" },
			func() string {
				tex := pick()
				got, err := r.content(tex)
				if pendingOr(err); err == nil && !bytes.Equal(got, content[tex]) {
					t.Fatalf("%v has other content", tex)
				}
				return "a read"
			},
			func() string {
				tex := pick()
				with, data := create()
				r.ok(r.ReplaceTexture(tex, with))
				content[tex] = data
				return "Replace"
			},
			func() string {
				if target != (resmgr.Texture{}) {
					r.ok(r.Release(target))
				}
				desc := square("target", 400+rng.IntN(300))
				desc.Usage = resmgr.RenderTarget
				target = r.texture(desc, nil)
				pendingOr(r.use(target))
				return "a new target"
			},
		}
		changes := 0
		for frame := range 60 {
			tb.begin()
			changed, _ := r.Changed()
			changes += len(changed)
			tb.check("BeginFrame")
			r.ok(r.MarkUsed(tb.textures[frame%40:][:20], nil))
			for range 3 {
				tb.check(calls[rng.IntN(len(calls))]())
			}
			r.ok(r.EndFrame())
			tb.check(calls[rng.IntN(len(calls))]() + " between frames")
			r.AwaitLoads()
		}
		if changes < 60 {
			t.Errorf("only %d changes were listed", changes)
		}
	})
}

func TestBindlessCallsGetTheirRoomInLaterFrames(t *testing.T) {
	for name, call := range map[string]func(r *rig) func() error{
		"a target": func(r *rig) func() error {
			desc := square("target", 1200)
			desc.Usage = resmgr.RenderTarget
			target := r.texture(desc, nil)
			return func() error { return r.use(target) }
		},
		"frame data": func(r *rig) func() error {
			return func() error {
				_, _, err := r.MapFrameData(3 * MiB)
				return err
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, unifiedSim(t), bindless(16*MiB))
			var all []resmgr.Resource
			for range 60 {
				all = append(all, r.texture(evictable("tile", 256), nil))
			}
			for range 20 {
				r.frame(all...)
			}
			r.ok(r.BeginFrame())
			try := call(r)
			err := try()
			wantError(t, err, resmgr.ErrPending, "Bindless")
			for frames := 0; errors.Is(err, resmgr.ErrPending) && frames < 3; frames++ {
				r.ok(errors.Join(r.EndFrame(), r.BeginFrame()))
				err = try()
			}
			r.ok(errors.Join(err, r.EndFrame()))
		})
	}
}

func TestBindlessHasFrameDataInAFullBudget(t *testing.T) {
	r := newRig(t, unifiedSim(t), bindless(16*MiB))
	r.frame(r.texture(evictable("tile", 256), nil))
	for _, err := r.NewBuffer(resmgr.BufferDesc{Size: 4 * KiB}, nil); err == nil; {
		_, err = r.NewBuffer(resmgr.BufferDesc{Size: 4 * KiB}, nil)
	}
	r.ok(r.BeginFrame())
	_, err := r.FrameData(make([]byte, KiB))
	r.ok(errors.Join(err, r.EndFrame()))
}

// crowd is a bindless program whose textures are all in use, and do not all fit.
type crowd struct {
	*rig
	textures []resmgr.Texture
}

func newCrowd(r *rig) *crowd {
	c := &crowd{rig: r}
	for range 60 {
		c.textures = append(c.textures, c.add(evictable("tile", 256)))
		r.ok(r.Flush())
	}
	r.ok(r.use(c.textures[0]))
	for range 20 {
		r.ok(c.inFrame(func() error { return nil }))
	}
	return c
}

func (c *crowd) add(desc resmgr.TextureDesc) resmgr.Texture {
	tex, err := c.NewTextureFrom(desc, zeros{})
	c.ok(err)
	return tex
}

func (c *crowd) inFrame(call func() error) error {
	c.ok(errors.Join(c.BeginFrame(), c.MarkUsed(c.textures, nil)))
	err := call()
	c.ok(c.EndFrame())
	c.AwaitLoads()
	return err
}

// getsRoom checks that a call gives ErrPending, and succeeds when it is made again in every so many frames.
func (c *crowd) getsRoom(every int, call func() error) {
	c.t.Helper()
	err := c.inFrame(call)
	wantError(c.t, err, resmgr.ErrPending)
	for frame := 1; errors.Is(err, resmgr.ErrPending) && frame <= 20; frame++ {
		if frame%every == 0 {
			err = c.inFrame(call)
		} else {
			c.ok(c.inFrame(c.Validate))
		}
	}
	c.ok(err)
}

func TestTexturesInUseMakeWayForWhatMustBeWhole(t *testing.T) {
	mesh := resmgr.BufferDesc{Name: "mesh", Size: 2 * MiB, Usage: resmgr.Vertex, Evictable: true}
	for name, test := range map[string]func(*crowd){
		"Use": func(c *crowd) {
			b, err := c.NewBufferFrom(mesh, zeros{})
			c.ok(err)
			c.getsRoom(1, func() error { return c.use(b) })
		},
		"MarkUsed": func(c *crowd) {
			var meshes []resmgr.Buffer
			for range 3 {
				b, err := c.NewBufferFrom(mesh, zeros{})
				c.ok(err)
				earlier := meshes
				meshes = append(meshes, b)
				c.getsRoom(1, func() error {
					c.ok(c.MarkUsed(nil, meshes))
					for _, other := range earlier {
						c.is(other, resmgr.Ready)
					}
					_, err := c.PeekBuffer(b)
					return err
				})
				for range 10 {
					c.ok(c.inFrame(func() error { return c.MarkUsed(nil, meshes) }))
				}
			}
		},
		"WaitResident": func(c *crowd) {
			tex := c.add(evictable("poster", 700))
			c.ok(c.Hint(tex, 2))
			c.getsRoom(10, func() error { return c.WaitResident(tex) })
			for range 20 {
				c.ok(c.inFrame(c.Validate))
			}
			c.is(tex, resmgr.Evicted) // nothing keeps it any longer
		},
	} {
		t.Run(name, func(t *testing.T) { test(newCrowd(simRig(t, bindless(12*MiB)))) })
	}
	t.Run("StartRead", func(t *testing.T) {
		r := newRig(t, unifiedSim(t), bindless(12*MiB))
		b := r.plainBuffer(2 * MiB)
		newCrowd(r).getsRoom(1, func() error {
			_, err := r.StartReadBuffer(b, 0, make([]byte, 2*MiB))
			return err
		})
	})
}

func TestBindlessSaysWhatWouldEndALackOfRAM(t *testing.T) {
	opts := bindless(12 * MiB)
	opts.Profile.RAM.Limit, opts.StagingSize = 4*MiB, 256*KiB
	c := newCrowd(simRig(t, opts))
	poster := c.add(evictable("poster", 512))
	c.ok(c.SetProfile(budget.Profile{Name: "less", VRAM: budget.Budget{Limit: 24 * MiB}, RAM: budget.Budget{Limit: MiB}}))
	wantError(t, c.WaitResident(poster), resmgr.ErrOverBudget, `"ram"`)

	c.ok(c.SetProfile(opts.Profile))
	var err error
	for i := 0; err == nil && i < 40; i++ {
		c.ok(c.Flush())
		_, err = c.NewTexture(square("sign", 256), noise(1, 256*KiB))
	}
	wantError(t, err, resmgr.ErrBacklog, "only BeginFrame")
}

func TestPeekCountsNoUseAndMarkUsedDoes(t *testing.T) {
	r := simRig(t, bindless(8*MiB))
	var buffers []resmgr.Buffer
	for range 16 {
		b, err := r.NewBufferFrom(resmgr.BufferDesc{Size: MiB, Usage: resmgr.Vertex, Evictable: true}, bytes.NewReader(make([]byte, MiB)))
		r.ok(err)
		buffers = append(buffers, b)
	}
	last := buffers[15]
	for range 10 {
		r.ok(r.BeginFrame())
		_, err := r.PeekBuffer(last)
		wantError(t, err, resmgr.ErrPending, "evicted")
		r.ok(r.EndFrame())
	}

	r.ok(r.Release(buffers[0]))
	listed := false
	for frame := 0; !listed && frame < 20; frame++ {
		r.ok(r.BeginFrame())
		_, changed := r.Changed()
		listed = slices.Contains(changed, last)
		wantError(t, r.MarkUsed(nil, []resmgr.Buffer{buffers[0], last}), handles.ErrStaleHandle)
		r.ok(r.EndFrame())
		r.AwaitLoads()
	}
	if native, err := r.PeekBuffer(last); !listed || err != nil || native.Size != MiB {
		t.Errorf("listed %v: %+v, %v", listed, native, err)
	}
}

func TestChangedListsTheFirstObjectAfterAPeekInVain(t *testing.T) {
	r := stalledRig(t, bindless(8*MiB))
	old := r.plainBuffer(6 * MiB)
	r.ok(r.BeginFrame())
	r.ok(errors.Join(r.use(old), r.Release(old)))
	b := r.plainBuffer(6 * MiB)
	_, err := r.PeekBuffer(b)
	wantError(t, err, resmgr.ErrPending, "no native object yet")
	r.ok(errors.Join(r.EndFrame(), r.WaitIdle(), r.BeginFrame()))
	if _, changed := r.Changed(); !slices.Equal(changed, []resmgr.Buffer{b}) {
		t.Errorf("Changed lists %v", changed)
	}
	r.ok(r.EndFrame())
}

func TestMarkingWhatIsEvictedKeepsItsContent(t *testing.T) {
	r := simRig(t, bindless(8*MiB))
	var last resmgr.Buffer
	data := noise(1, MiB)
	for range 12 {
		var err error
		last, err = r.NewBuffer(resmgr.BufferDesc{Size: MiB, Usage: resmgr.Storage, Evictable: true}, data)
		r.ok(err)
	}
	r.is(last, resmgr.Evicted)
	r.ok(errors.Join(r.MarkUsed(nil, []resmgr.Buffer{last}), r.Validate()))
	r.holds(last, data)
}
