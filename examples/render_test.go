//go:build linux && cgo

package examples

import (
	"image"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/gl/v3.3-core/gl"
	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/glrender"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

// headOn sees the plane z = 0 out to reach, in a square window.
func headOn(reach float64) viewer.Camera {
	distance := float32(reach / math.Tan(math.Pi/8))
	return viewer.Camera{Eye: [3]float32{0, 0, distance}, Near: distance / 2, Far: distance * 2}
}

// withTiles runs a test with a frame that shows the fixture, filling the middle half of a square window.
func withTiles(t *testing.T, side int, test func(t *testing.T, w *viewer.Window, f *viewer.Frame)) {
	t.Helper()
	path := writeFixture(t)
	eachAPI(t, side, side, func(t *testing.T, w *viewer.Window) {
		asset, err := loader.Load(w.Manager, path, loader.Options{})
		must(t, err)
		defer func() { must(t, asset.Release()) }()
		test(t, w, &viewer.Frame{Camera: headOn(tilesAcross * tilePitch), Draws: asset.Draws, Materials: asset.Materials})
	})
}

func draw(t *testing.T, w *viewer.Window, f *viewer.Frame) *image.NRGBA {
	t.Helper()
	must(t, w.Draw(f))
	picture, err := w.Pixels()
	must(t, err)
	return picture
}

// tileColors returns the colour in each tile's upper left quarter.
func tileColors(picture *image.NRGBA) map[string]rgb {
	size := picture.Rect.Size()
	scale := float64(min(size.X, size.Y)) / (2 * tilesAcross * tilePitch)
	colors := map[string]rgb{}
	for i, tile := range tiles {
		x, y := tileMiddle(i)
		colors[tile.name] = colorAt(picture, size.X/2+int((x-0.5)*scale), size.Y/2-int((y+0.5)*scale))
	}
	return colors
}

func checkTiles(t *testing.T, picture *image.NRGBA) {
	t.Helper()
	got, background := tileColors(picture), colorAt(picture, 0, 0)
	for name, want := range map[string]rgb{
		"texture": {255, 0, 0}, "second UV set": {0, 0, 255}, "UV transform": {0, 255, 0}, "vertex colour": {255, 0, 255},
		"opaque": {255, 255, 255}, "masked out": background, "blended": {190, 190, 191}, "emissive": {255, 0, 0},
		"back face": background, "double-sided": got["lit"], "mirrored": got["lit"],
		"no normals": got["lit"], "no tangents": got["normal map"],
	} {
		if got[name].distance(want) > 3 {
			t.Errorf("tile %q is %v, want %v", name, got[name], want)
		}
	}
	// The map leans towards the main light, and metal has no diffuse colour.
	if bumped, flat, metal := got["normal map"], got["lit"], got["metal"]; bumped[0] < flat[0]+15 || metal[0] > flat[0]-10 || metal.distance(background) < 30 {
		t.Errorf("want falling brightness, but have normal map %v, lit %v, metal %v, background %v", bumped, flat, metal, background)
	}
}

func TestGLDebugOutputIsHeard(t *testing.T) {
	needViewers(t)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var heard string
	w, err := viewer.Open(glrender.New(), viewer.Options{Width: 16, Height: 16, OnMessage: func(message string) { heard += message }})
	must(t, err)
	gl.Enable(gl.TRIANGLES)
	for kind, text := range map[uint32]string{gl.DEBUG_TYPE_PERFORMANCE: "slow\x00", gl.DEBUG_TYPE_PORTABILITY: "unportable\x00"} {
		gl.DebugMessageInsert(gl.DEBUG_SOURCE_APPLICATION, kind, 1, gl.DEBUG_SEVERITY_MEDIUM, -1, gl.Str(text))
	}
	must(t, w.Close())
	if !strings.Contains(heard, "glEnable") || !strings.Contains(heard, "unportable") || strings.Contains(heard, "slow") {
		t.Errorf("want the error and the remark on portability, but none on speed, in %q", heard)
	}
}

func TestMaterials(t *testing.T) {
	withTiles(t, 200, func(t *testing.T, w *viewer.Window, f *viewer.Frame) {
		checkTiles(t, draw(t, w, f))

		f.Tints = make([][4]float32, len(f.Draws))
		f.Tints[0] = [4]float32{0, 1, 1, 1}
		if got := tileColors(draw(t, w, f))["texture"]; got != (rgb{0, 255, 255}) {
			t.Errorf("a tile tinted cyan is %v", got)
		}
	})
}

// await handles the window's events until something has come about.
func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); !done(); glfw.WaitEventsTimeout(0.02) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestEdgesAreMultisampled(t *testing.T) {
	eachAPI(t, 16, 16, func(t *testing.T, w *viewer.Window) {
		red, err := w.Manager.NewTexture(resmgr.TextureDesc{Format: pixel.R8, Width: 1, Height: 1}, []byte{255})
		must(t, err)
		defer func() { must(t, w.Manager.Release(red)) }()
		quad := viewer.Quad{Rect: viewer.Rect{Right: 8.5, Bottom: 16}, Texture: red, Color: [4]float32{1, 1, 1, 1}}
		picture := draw(t, w, &viewer.Frame{Quads: []viewer.Quad{quad}})
		if in, edge, out := colorAt(picture, 7, 8)[0], colorAt(picture, 8, 8)[0], colorAt(picture, 9, 8)[0]; in != 255 || edge > 215 || edge < out+40 {
			t.Errorf("red across an edge that halves a pixel: %d, %d, %d", in, edge, out)
		}
	})
}

func TestResize(t *testing.T) {
	withTiles(t, 200, func(t *testing.T, w *viewer.Window, f *viewer.Frame) {
		must(t, w.Draw(f))
		resources := len(w.Manager.Snapshot().Resources)
		for _, size := range []image.Point{{640, 333}, {181, 300}, {200, 200}} {
			must(t, w.Draw(f)) // still in flight when its targets go
			w.GLFW.SetSize(size.X, size.Y)
			await(t, "the window has its new size", func() bool { return image.Pt(w.Size()) == size })
			picture := draw(t, w, f)
			if got := picture.Rect.Size(); got != size {
				t.Fatalf("the picture is %v, want %v", got, size)
			}
			checkTiles(t, picture)
			await(t, "the window shows the frame", func() bool {
				must(t, w.Draw(f))
				x, y := w.GLFW.GetPos()
				return onScreen(t, picture, x, y)
			})
		}
		if got := len(w.Manager.Snapshot().Resources); got != resources {
			t.Errorf("%d resources became %d", resources, got)
		}
	})
}

func TestOverlayFillsItsAtlasBetweenFrames(t *testing.T) {
	eachAPI(t, 300, 100, func(t *testing.T, w *viewer.Window) {
		overlay, err := viewer.NewOverlay(w.Manager)
		must(t, err)
		defer func() { must(t, overlay.Release()) }()
		// ink counts the bright pixels of the title's first cell.
		ink := func(title string) (n int) {
			quads, err := overlay.Quads(title)
			must(t, err)
			picture, cell := draw(t, w, &viewer.Frame{Quads: quads}), quads[1].Rect
			for y := int(cell.Top); y < int(cell.Bottom); y++ {
				for x := int(cell.Left); x < int(cell.Right); x++ {
					if colorAt(picture, x, y)[0] > 200 {
						n++
					}
				}
			}
			return n
		}
		if space, one, two, again := ink(" "), ink("-"), ink("="), ink("-"); space != 0 || one == 0 || two <= one || again != one {
			t.Errorf(`pixels of " ", "-", "=" and "-" again: %d, %d, %d, %d`, space, one, two, again)
		}
	})
}

func TestSteadyFramesAllocateNothing(t *testing.T) {
	withTiles(t, 64, func(t *testing.T, w *viewer.Window, f *viewer.Frame) {
		overlay, err := viewer.NewOverlay(w.Manager)
		must(t, err)
		defer func() { must(t, overlay.Release()) }()
		frame := func() {
			glfw.PollEvents()
			f.Quads, err = overlay.Quads("steady")
			must(t, err)
			must(t, w.Draw(f))
		}
		for range 10 {
			frame()
		}
		if n := testing.AllocsPerRun(20, frame); n != 0 {
			t.Errorf("a frame makes %v allocations", n)
		}
	})
}
