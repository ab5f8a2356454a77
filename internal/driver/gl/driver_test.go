//go:build cgo

package gl_test

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
	gldriver "github.com/resmgr/resmgr/internal/driver/gl"
	"github.com/resmgr/resmgr/internal/driver/gl/glcontext"
	"github.com/resmgr/resmgr/pixel"
)

var smallTexture = resmgr.TextureDesc{Name: "small", Format: pixel.RGBA8, Width: 4, Height: 4}

func elsewhere(f func()) {
	var wg sync.WaitGroup
	wg.Go(f)
	wg.Wait()
}

func TestAttachRefusals(t *testing.T) {
	_, err := gldriver.Attach(gldriver.Options{})
	wantError(t, err, gldriver.ErrNoContext, "LockOSThread")
	makeContext(t)
	_, err = gldriver.Attach(gldriver.Options{GetProcAddress: func(string) unsafe.Pointer { return nil }})
	wantError(t, err, gldriver.ErrNoDriver, "glGetString")
	_, err = gldriver.Open(gldriver.Options{})
	wantError(t, err, glcontext.ErrTaken, "attach to it")
	if _, err = gldriver.Attach(gldriver.Options{Debug: true}); err == nil {
		t.Error("Attach takes over the application's debug output")
	}
}

func TestOpenReportsDebugOutput(t *testing.T) {
	parentOnly(t)
	var messages []string
	d, err := gldriver.Open(gldriver.Options{Debug: true, VRAM: 123 << 20, OnMessage: func(m string) { messages = append(messages, m) }})
	if errors.Is(err, gldriver.ErrNoDriver) {
		testenv.Missing(t, "an OpenGL driver with EGL", err)
	}
	ok(t, err)
	if gl.BindBuffer(gl.TEXTURE_2D, 0); len(messages) != 1 || !strings.Contains(messages[0], "GL_INVALID_ENUM") {
		t.Errorf("the messages are %q", messages)
	}
	robust := !testenv.Wine() // whose WGL makes no context that tells of a reset
	if in := d.Info(); strings.HasPrefix(in.Name, "llvmpipe") && (in.Heaps[0].Size != 123<<20 || in.Boundless || gldriver.WatchesResets(d) != robust) {
		t.Errorf("got %+v; watches for resets: %v", in, gldriver.WatchesResets(d))
	}
	ok(t, d.Close())
	if _, current := glcontext.Current(); current {
		t.Error("Close left a context current")
	}
}

func TestTheApplicationsErrorsArePassedOn(t *testing.T) {
	var messages []string
	m := manage(t, attach(t, gldriver.Options{OnMessage: func(m string) { messages = append(messages, m) }}))
	blunder := func() { quietly(func() { gl.BindBuffer(gl.TEXTURE_2D, 0) }) }
	blunder()
	ok(t, m.BeginFrame())
	ok(t, m.EndFrame())
	if code := gl.GetError(); code != gl.INVALID_ENUM || messages != nil {
		t.Errorf("after a frame without transfers the error is %#x, and the messages %q", code, messages)
	}
	blunder()
	tex, err := m.NewTexture(smallTexture, noise(64))
	ok(t, err)
	_, err = m.UseTexture(tex)
	ok(t, err)
	if len(messages) != 1 || !strings.Contains(messages[0], "the application left GL_INVALID_ENUM") {
		t.Errorf("the messages are %q", messages)
	}
}

func TestOutOfMemory(t *testing.T) {
	d := attach(t, gldriver.Options{})
	quietly(func() {
		for i := range d.Info().Types {
			_, err := d.Allocate(driver.Request{Type: i, Size: 1 << 60, Map: i > 0})
			wantError(t, err, driver.ErrOutOfMemory, "")
		}
		s := drivertest.Texture(driver.Array, pixel.RGBA32F, 16384, 16384, 2048, 1)
		_, _, err := d.CreateDedicated(s, driver.Request{Size: s.Size})
		wantError(t, err, driver.ErrOutOfMemory, "making a texture")
	})
	for name := range uint32(8) {
		if gl.IsBuffer(name) || gl.IsTexture(name) {
			t.Errorf("the name %d was left behind", name)
		}
	}
	ok(t, d.Close())
}

func TestATexturesEstimate(t *testing.T) {
	d := attach(t, gldriver.Options{})
	for _, c := range []struct {
		format  pixel.Format
		samples uint8
		want    uint64
	}{{pixel.RGBA8, 1, 256}, {pixel.RGB8, 1, 256}, {pixel.RGBA8, 4, 1024}, {pixel.RGB8, 4, 1024}, {pixel.D16, 4, 512}} {
		s := drivertest.Texture(driver.Flat, c.format, 8, 8, 1, 1)
		s.Samples = c.samples
		if needs, err := d.Needs(s); err != nil || needs.Size != c.want {
			t.Errorf("%v with %d samples takes %d bytes (%v), want %d", c.format, c.samples, needs.Size, err, c.want)
		}
	}
	ok(t, d.Close())
}

func TestAResetLosesTheDevice(t *testing.T) {
	d := attach(t, gldriver.Options{})
	m := manage(t, d)
	tex, err := m.NewTexture(smallTexture, noise(64))
	ok(t, err)
	ok(t, m.BeginFrame())
	ok(t, m.EndFrame())
	gldriver.Reset(d, gl.GUILTY_CONTEXT_RESET)
	wantError(t, m.BeginFrame(), driver.ErrDeviceLost, "GL_GUILTY_CONTEXT_RESET")
	// A context tells of a reset only for a while.
	gldriver.Reset(d, gl.NO_ERROR)
	_, err = d.Submit(nil)
	wantError(t, err, driver.ErrDeviceLost, "reset")
	_, err = m.ReadTexture(tex, 0)
	wantError(t, err, driver.ErrDeviceLost, "reset")
	wantError(t, m.Close(), resmgr.ErrLeaked, "")
}

func TestACallOnTheWrongThreadIsAnError(t *testing.T) {
	m := manage(t, attach(t, gldriver.Options{}))
	elsewhere(func() { wantError(t, m.BeginFrame(), gldriver.ErrNoContext, "render-thread") })
	elsewhere(func() {
		release, err := glcontext.Open(glcontext.Options{})
		if err != nil {
			t.Error(err)
			return
		}
		defer release()
		wantError(t, m.BeginFrame(), gldriver.ErrNoContext, "other context")
	})
	ok(t, m.BeginFrame())
	ok(t, m.EndFrame())
}

func TestOtherGoroutinesAndTheCollectorMakeNoCall(t *testing.T) {
	spy := drivertest.NewSpy(attach(t, gldriver.Options{}))
	m := manage(t, spy)
	create := func() resmgr.Texture {
		tex, err := m.NewTexture(smallTexture, noise(64))
		if err != nil {
			t.Error(err)
		}
		return tex
	}
	released := create()
	native, err := m.UseTexture(released)
	ok(t, err)
	dropped, err := m.UseTexture(create())
	ok(t, err)

	before := spy.Counts()
	elsewhere(func() {
		b, err := m.NewBuffer(resmgr.BufferDesc{Size: 64, Usage: resmgr.Vertex}, noise(64))
		if err = errors.Join(err, m.WriteBuffer(b, 1, noise(9)), m.Release(b), m.Release(create()), m.Release(released)); err != nil {
			t.Error(err)
		}
		create()
		m.Snapshot()
		runtime.GC()
		runtime.GC()
	})
	after := spy.Counts()
	if after.Calls = before.Calls; after != before || !gl.IsTexture(native.Name) {
		t.Errorf("the driver went from %+v to %+v", before, after)
	}
	// The driver refuses a call that is made off its thread, and its Close would tell.
	ok(t, m.WaitIdle())
	if n := spy.Counts().LiveObjects; n != before.LiveObjects || !gl.IsTexture(dropped.Name) {
		t.Errorf("%d objects are alive, want %d with the dropped texture", n, before.LiveObjects)
	}
}

func TestSteadySubmitsAllocateNothing(t *testing.T) {
	d := attach(t, gldriver.Options{})
	s := drivertest.Texture(driver.Cube, pixel.RGBA8SRGB, 8, 8, 6, 0)
	tex, texMemory, err := d.CreateDedicated(s, driver.Request{Size: s.Size})
	ok(t, err)
	staging, memory, err := d.CreateDedicated(driver.Spec{Size: s.Size}, driver.Request{Type: len(d.Info().Types) - 1, Size: s.Size, Map: true})
	ok(t, err)
	ops := []driver.Op{
		{Kind: driver.OpUpload, Src: staging, SrcOffset: 4, Dst: tex, Spec: s, Region: s.Level(0)},
		{Kind: driver.OpMips, Dst: tex, Spec: s},
		{Kind: driver.OpDownload, Src: tex, Dst: staging, Spec: s, Region: driver.Region{Layers: 2, Width: 2, Height: 2, Depth: 1}},
		{Kind: driver.OpCopy, Src: staging, Dst: staging, DstOffset: 64, Size: 16},
	}
	allocations := testing.AllocsPerRun(20, func() {
		serial, err := d.Submit(ops)
		ok(t, err)
		ok(t, d.Wait(serial, time.Minute))
		_, err = d.Submit(nil)
		ok(t, err)
		_, err = d.Completed()
		ok(t, err)
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
	d.Destroy([]driver.Object{tex, staging})
	d.Free(texMemory)
	d.Free(memory)
	ok(t, d.Close())
}
