//go:build cgo

package gl_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
	gldriver "github.com/resmgr/resmgr/internal/driver/gl"
	"github.com/resmgr/resmgr/pixel"
)

func makeTexture(t *testing.T, d driver.Driver, s driver.Spec) (driver.Object, func()) {
	t.Helper()
	o, m, err := d.CreateDedicated(s, driver.Request{Size: s.Size})
	ok(t, err)
	return o, func() {
		d.Destroy([]driver.Object{o})
		d.Free(m)
	}
}

func TestLabelsArrive(t *testing.T) {
	d := attach(t, gldriver.Options{})
	defer d.Close()
	o, end := makeTexture(t, d, drivertest.Texture(driver.Flat, pixel.R8, 4, 4, 1, 1))
	defer end()
	if !d.Info().Labels {
		parentOnly(t) // The barest of the other contexts lacks KHR_debug.
		t.Fatal("a context with debug output has no labels")
	}
	for _, c := range [][2]string{{"terrain/height", "terrain/height"}, {strings.Repeat("é", 200), strings.Repeat("é", 127)}, {"", ""}} {
		d.Label(o, c[0])
		d.Label(driver.Object{Handle: o.Handle}, "a buffer with the same number")
		var n int32
		text := make([]byte, 512)
		if gl.GetObjectLabel(gl.TEXTURE, uint32(o.Handle), int32(len(text)), &n, &text[0]); string(text[:n]) != c[1] {
			t.Errorf("the label is %q, want %q", text[:n], c[1])
		}
	}
	if n := testing.AllocsPerRun(10, func() { d.Label(o, "sky") }); n != 0 {
		t.Errorf("Label makes %v allocations", n)
	}
}

func TestATextureCopyChangesNoState(t *testing.T) {
	d := attach(t, gldriver.Options{})
	defer d.Close()
	disturb(t)
	names := stateNames()
	want := dumpState(names)
	for _, s := range []driver.Spec{drivertest.Texture(driver.Cube, pixel.BC4, 9, 9, 6, 0), drivertest.Texture(driver.Array, pixel.D24, 9, 5, 2, 0)} {
		src, endSrc := makeTexture(t, d, s)
		dst, endDst := makeTexture(t, d, s.From(1))
		_, err := d.Submit([]driver.Op{{Kind: driver.OpCopyTexture, Src: src, Dst: dst, DstTop: 1, Spec: s}})
		ok(t, err)
		if changes := want.changes(dumpState(names)); changes != nil {
			t.Errorf("copying %v changed %v", s.Format, changes)
		}
		endSrc()
		endDst()
	}
}

func TestWithoutImageCopies(t *testing.T) {
	parentOnly(t)
	const tests = "^TestATextureCopyChangesNoState$|^TestConformance$/^Copy"
	child(t, tests, hiddenVar+"=glCopyImageSubData")
	child(t, tests, hiddenVar+"=glCopyImageSubData glGetTextureSubImage glGetCompressedTextureSubImage glTexStorage2D glTexStorage3D")
}

func TestVendorBudgets(t *testing.T) {
	if os.Getenv(childVar) == "" {
		for name, off := range map[string]string{"NVX": "ATI_meminfo", "ATI": "NVX_gpu_memory_info"} {
			t.Run(name, func(t *testing.T) { child(t, "^TestVendorBudgets$", "GALLIUM_DRIVER=zink", without(off)) })
		}
	} else if os.Getenv("GALLIUM_DRIVER") == "zink" {
		d, err := gldriver.Open(gldriver.Options{Debug: true, OnMessage: func(message string) { t.Error(message) }})
		if err != nil {
			testenv.Missing(t, "Mesa's zink on lavapipe", err)
		}
		defer d.Close()
		heaps := []driver.HeapBudget{{}, {Budget: 1}}
		if !d.Budgets(heaps) || heaps[0].Budget != d.Info().Heaps[0].Size || heaps[0].Usage >= heaps[0].Budget || heaps[1].Budget != 0 {
			t.Errorf("got %+v", heaps)
		}
		if n := testing.AllocsPerRun(10, func() { d.Budgets(heaps) }); n != 0 {
			t.Errorf("Budgets makes %v allocations", n)
		}
	}
}

func TestAViewChangesNoState(t *testing.T) {
	d := attach(t, gldriver.Options{})
	defer d.Close()
	s := drivertest.Texture(driver.Cube, pixel.RGBA8, 8, 8, 6, 0)
	texture, end := makeTexture(t, d, s)
	defer end()
	disturb(t)
	names := stateNames()
	want := dumpState(names)
	view, err := d.View(texture, s, driver.View{Format: pixel.RGBA8SRGB, Levels: 1, Layer: 2, Layers: 1, Shape: driver.Flat})
	if os.Getenv(hiddenVar) == "glTextureView" || err != nil && os.Getenv(childVar) != "" { // The older contexts have no views either.
		wantError(t, err, errors.ErrUnsupported, "ARB_texture_view")
		return
	}
	ok(t, err)
	d.Destroy([]driver.Object{view})
	if changes := want.changes(dumpState(names)); changes != nil {
		t.Errorf("a view changed %v", changes)
	}
}

func TestWithoutViews(t *testing.T) {
	parentOnly(t)
	child(t, "^TestAViewChangesNoState$", hiddenVar+"=glTextureView")
}
