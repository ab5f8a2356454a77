package engine_test

import (
	"errors"
	"math"
	"reflect"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/pixel"
)

func TestImpossibleDescriptorsNeverReachTheDriver(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	calls := r.spy.Counts().Calls
	for i, c := range []struct {
		field string
		edit  func(*resmgr.TextureDesc)
	}{
		{"Format", func(d *resmgr.TextureDesc) { d.Format = 0 }},
		{"Width", func(d *resmgr.TextureDesc) { d.Width = 0 }},
		{"Height", func(d *resmgr.TextureDesc) { d.Height = math.MaxInt }},
		{"Layers", func(d *resmgr.TextureDesc) { d.Layers = -1 }},
		{"Levels", func(d *resmgr.TextureDesc) { d.Levels = 6 }},
		{"Samples", func(d *resmgr.TextureDesc) { d.Samples = 3 }},
		{"Samples", func(d *resmgr.TextureDesc) { d.Samples, d.Levels = 4, 2 }},
		{"Cube", func(d *resmgr.TextureDesc) { d.Cube, d.Height = true, 8 }},
		{"Depth", func(d *resmgr.TextureDesc) { d.Depth, d.Layers = 2, 2 }},
		{"Usage", func(d *resmgr.TextureDesc) { d.Usage = resmgr.Vertex }},
		{"Usage", func(d *resmgr.TextureDesc) { d.Format, d.Usage = pixel.BC7, resmgr.RenderTarget }},
		{"GenerateMips", func(d *resmgr.TextureDesc) { d.Format, d.GenerateMips = pixel.BC7, true }},
		{"size", func(d *resmgr.TextureDesc) { d.Width, d.Height, d.Depth = 1<<28, 1<<28, 1<<28 }},
		{"pixels", func(*resmgr.TextureDesc) {}},
	} {
		desc := square("hero", 16)
		c.edit(&desc)
		_, err := r.NewTexture(desc, []byte{byte(i)})
		wantError(t, err, resmgr.ErrInvalid, `texture "hero"`, "invalid "+c.field)
	}
	_, err := r.NewBuffer(resmgr.BufferDesc{Name: "empty"}, nil)
	wantError(t, err, resmgr.ErrInvalid, `buffer "empty"`, "Size")
	_, err = r.NewBuffer(resmgr.BufferDesc{Size: 4, Usage: resmgr.Sampled}, nil)
	wantError(t, err, resmgr.ErrInvalid, "Sampled")
	_, err = r.NewBuffer(resmgr.BufferDesc{Size: 4}, make([]byte, 5))
	wantError(t, err, resmgr.ErrInvalid, "5 bytes long")
	if got := r.spy.Counts().Calls; got != calls {
		t.Errorf("the driver was called %d times", got-calls)
	}
}

func TestWhatTheDeviceCannotMake(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		_, err := r.NewTexture(resmgr.TextureDesc{Name: "wide", Format: pixel.R8, Width: 1 << 20, Height: 1}, nil)
		wantError(t, err, errors.ErrUnsupported, `"wide"`)
		_, err = r.NewBuffer(resmgr.BufferDesc{Name: "vast", Size: math.MaxUint64}, nil)
		wantError(t, err, errors.ErrUnsupported, `"vast"`)
	})
}

func TestBadWritesAndReads(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	pixels := noise(1, 16*16)
	tex := r.texture(resmgr.TextureDesc{Name: "t", Format: pixel.BC7, Width: 16, Height: 16}, pixels)
	for want, region := range map[string]resmgr.Region{
		"Level": {Level: 1}, "X and Width": {X: 12, Width: 8}, "whole blocks": {Y: 2},
		"Z and Depth": {Z: -1}, "Layer and": {Layers: math.MaxInt}, "4 rows of 64": {},
	} {
		wantError(t, r.WriteTexture(tex, region, pixels[:16], 0), resmgr.ErrInvalid, `"t"`, want)
	}
	wantError(t, r.WriteTexture(tex, resmgr.Region{}, pixels, 63), resmgr.ErrInvalid, "rowPitch")
	wantError(t, r.WriteTexture(tex, resmgr.Region{}, pixels, math.MaxInt), resmgr.ErrInvalid, "too few")
	wantError(t, r.GenerateMips(tex), resmgr.ErrInvalid, "GenerateMips")
	_, err := r.StartReadTexture(tex, resmgr.Region{}, pixels[:1])
	wantError(t, err, resmgr.ErrInvalid, "dst")
	r.holds(tex, pixels)

	buf := r.buffer("b", pixels)
	wantError(t, r.WriteBuffer(buf, math.MaxUint64, pixels[:2]), resmgr.ErrInvalid, "outside")
	_, err = r.StartReadBuffer(buf, 1, pixels)
	wantError(t, err, resmgr.ErrInvalid, "outside")
	wantError(t, resmgr.Read{}.Wait(), resmgr.ErrInvalid)
	wantError(t, r.EndFrame(), resmgr.ErrInvalid, "no frame")
	r.ok(r.BeginFrame())
	wantError(t, r.BeginFrame(), resmgr.ErrInvalid, "open already")
}

// everyCall makes each call that takes a handle, and releases last.
func everyCall(m *resmgr.Manager, tex resmgr.Texture, buf resmgr.Buffer) []error {
	second := func(_ any, err error) error { return err }
	return []error{
		second(m.UseTexture(tex)), second(m.UseBuffer(buf)), second(m.ReadTexture(tex, 0)), second(m.ReadBuffer(buf)),
		second(m.StartReadBuffer(buf, 0, make([]byte, 4))), second(m.State(tex)),
		m.WriteBuffer(buf, 0, []byte{1}), m.WriteTexture(tex, resmgr.Region{}, make([]byte, 4), 0), m.GenerateMips(tex),
		second(m.RetainTexture(tex)), second(m.RetainBuffer(buf)), second(m.DescribeTexture(tex)), second(m.DescribeBuffer(buf)),
		m.Release(tex), m.Release(buf),
	}
}

func TestBadHandles(t *testing.T) {
	r, other := simRig(t, resmgr.Options{}), simRig(t, resmgr.Options{})
	pair := func(r *rig) (resmgr.Texture, resmgr.Buffer) {
		tex, buf := r.texture(square("t", 1), noise(1, 4)), r.buffer("b", noise(2, 4))
		r.frame(tex, buf)
		return tex, buf
	}
	tex, buf := pair(r)
	r.ok(r.Release(tex))
	r.ok(r.Release(&buf))
	heirTex, heirBuf := pair(r) // in the same slots
	foreignTex, foreignBuf := pair(other)
	for cause, errs := range map[string][]error{
		"released": everyCall(r.Manager, tex, buf),
		"zero":     append(everyCall(r.Manager, resmgr.Texture{}, resmgr.Buffer{}), r.Release(nil)),
		"foreign":  everyCall(r.Manager, foreignTex, foreignBuf),
	} {
		for _, err := range errs {
			wantError(t, err, resmgr.ErrStaleHandle, cause)
		}
	}
	r.holds(heirTex, noise(1, 4))

	wantError(t, r.Close(), resmgr.ErrLeaked)
	_, err := r.NewTexture(square("late", 1), nil)
	for _, err := range append(everyCall(r.Manager, heirTex, heirBuf), err, r.BeginFrame(), r.EndFrame(), r.Flush(), r.WaitIdle()) {
		wantError(t, err, resmgr.ErrClosed)
	}
}

func TestDeviceOutlivesItsManager(t *testing.T) {
	if _, err := resmgr.New(nil, resmgr.Options{}); err == nil {
		t.Error("a nil device was accepted")
	}
	dev := testdev.Sim(t, sim.Options{})
	r := &rig{t: t}
	m, err := resmgr.New(dev, resmgr.Options{})
	r.ok(err)
	if dev.Close() == nil {
		t.Error("the device closed under its Manager")
	}
	r.ok(m.Close())
	r.ok(dev.Close())
	if _, err := resmgr.New(dev, resmgr.Options{}); err == nil {
		t.Error("a closed device was accepted")
	}
}

func TestFailedCreateChangesNothing(t *testing.T) {
	fault := errors.New("injected")
	for _, side := range []int{16, 512} { // in a shared block, and in a dedicated one
		for n := 1; ; n++ {
			r := simRig(t, limited(64*MiB))
			before, counts := r.Snapshot(), r.spy.Counts()
			r.spy.Fail(func(_ string, i int) error {
				if i == n {
					return fault
				}
				return nil
			})
			_, err := r.NewTexture(square("t", side), noise(1, side*side*4))
			if err == nil {
				if n < 3 {
					t.Fatalf("only %d calls could fail", n-1)
				}
				break
			}
			wantError(t, err, fault, `texture "t"`)
			if after, c := r.Snapshot(), r.spy.Counts(); !reflect.DeepEqual(before, after) || c.LiveBlocks != counts.LiveBlocks || c.LiveObjects != counts.LiveObjects {
				t.Fatalf("call %d failed and left\n%+v\n%+v", n, after, c)
			}
		}
	}
}

func TestLostDevice(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		tex, buf := r.texture(square("t", 1), nil), r.buffer("b", noise(1, 4))
		r.frame(tex, buf)
		r.texture(square("forgotten", 4), nil)
		r.ok(r.WaitIdle())
		r.spy.Fail(func(string, int) error { return device.ErrLost })
		wantError(t, r.BeginFrame(), device.ErrLost)
		_, err := r.NewTexture(square("late", 1), nil)
		wantError(t, err, device.ErrLost)
		for _, err := range everyCall(r.Manager, tex, buf)[:9] {
			wantError(t, err, device.ErrLost)
		}
		err = r.Close()
		wantError(t, err, resmgr.ErrLeaked)
		wantError(t, err, device.ErrLost)
		if r.report.Len() == 0 {
			t.Error("no report")
		}
	})
}

func TestBacklogIsARefusalThatAFlushEnds(t *testing.T) {
	opts := limited(64 * MiB)
	opts.Profile.RAM.Limit, opts.StagingSize, opts.AlwaysStage = 4*MiB, 64<<10, true
	r := newRig(t, testdev.Sim(t, sim.Options{}), opts)
	create := func(size uint64) error {
		_, err := r.NewBuffer(resmgr.BufferDesc{Size: size}, make([]byte, size))
		return err
	}
	if err := create(3 * MiB); err != nil {
		t.Fatal(err)
	}
	if err := create(5 * MiB); !errors.Is(err, resmgr.ErrOverBudget) || errors.Is(err, resmgr.ErrBacklog) {
		t.Errorf("what can never fit: %v", err)
	}
	if err := create(3 * MiB); !errors.Is(err, resmgr.ErrOverBudget) || !errors.Is(err, resmgr.ErrBacklog) {
		t.Errorf("behind queued uploads: %v", err)
	}
	if err := errors.Join(r.Flush(), create(3*MiB)); err != nil {
		t.Errorf("after a Flush: %v", err)
	}
}
