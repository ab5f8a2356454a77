//go:build linux && cgo

package main

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"math"
	"math/bits"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver"
)

// quick makes the land with tiles that cost nothing to read. It returns
// a function that waits until they have all been answered.
func quick(t *testing.T, f *flight) (answered func()) {
	t.Helper()
	var reads atomic.Int64
	must(t, f.makeLand(func(_ plot, dst []byte, r resmgr.Region) error {
		copy(dst, bytes.Repeat([]byte{byte(r.X >> 3), byte(r.Y >> 3), byte(16 * r.Level), 255}, len(dst)/4))
		reads.Add(1)
		return nil
	}))
	return func() {
		for last := int64(-1); reads.Load() != last; time.Sleep(50 * time.Millisecond) {
			last = reads.Load()
		}
	}
}

// sampled draws views with a buffer of the test's own in place of the Manager's,
// and returns the bytes of the tiles that the shader records in it.
func sampled(t *testing.T, f *flight, views [][]patch) (size uint64) {
	t.Helper()
	own, err := f.m.NewBuffer(resmgr.BufferDesc{Name: "sampled", Size: f.pass.feedback.Size, Usage: resmgr.Storage}, make([]byte, f.pass.feedback.Size))
	must(t, err)
	for _, view := range views {
		must(t, errors.Join(f.m.BeginFrame(), f.use(view)))
		f.pass.feedback, err = f.m.UseBuffer(own)
		must(t, errors.Join(err, f.renderer.draw(&f.pass), f.m.EndFrame()))
	}
	words, err := f.m.ReadBuffer(own)
	must(t, errors.Join(err, f.m.Release(own)))
	for _, b := range words {
		size += uint64(bits.OnesCount8(b)) * driver.TileBytes
	}
	return size
}

func TestAFlightUploadsLittleMoreThanItSamples(t *testing.T) {
	eachWay(t, func(t *testing.T, c config) {
		// All of this land fits lavapipe's address space.
		const budget = 16 << 20
		c.across, c.texels, c.Manager.Profile.VRAM.Limit = 1, 16384, budget
		with(t, c, func(f *flight) {
			quick(t, f)
			before := f.m.Snapshot().Transfers.Uploaded
			var views [][]patch
			// The steps are long, so that a few frames see more than the budget holds.
			for n := range 40 {
				views = append(views, f.view(0.025*float64(n)))
				must(t, f.draw(views[n]))
			}
			settled(t, f, views[len(views)-1])
			after := f.m.Snapshot().Transfers
			uploaded, sampled := after.Uploaded-before, sampled(t, f, views)
			t.Logf("uploaded %d MiB, which is %.2f of what was sampled", uploaded>>20, float64(uploaded)/float64(sampled))
			if uploaded > sampled*12/10 || sampled < budget || after.Evicted == 0 {
				t.Errorf("%d bytes were sampled, %d uploaded and %d evicted", sampled, uploaded, after.Evicted)
			}
		})
	})
}

// This is the default land of 16 GiB, under the default budget.
func TestAJumpSettlesWithinTenFrames(t *testing.T) {
	eachWay(t, func(t *testing.T, c config) {
		with(t, c, func(f *flight) {
			answered := quick(t, f)
			for _, stop := range []float64{0, 0.4, 0.9} {
				var pictures [10]*image.NRGBA
				for i := range pictures {
					must(t, f.fly(stop))
					var err error
					pictures[i], err = f.pixels()
					must(t, err)
					answered()
				}
				want, frames := settled(t, f, f.view(stop)), 1
				for i, picture := range pictures {
					if !bytes.Equal(picture.Pix, want.Pix) {
						frames = i + 2
					}
				}
				t.Logf("at %v, frame %d is the settled picture", stop, frames)
				if frames == 1 || frames > len(pictures) {
					t.Errorf("at %v, want a first frame that is coarse and a tenth that is settled", stop)
				}
			}
			if (len(f.sparse) > 0) != (c.path == "sparse") {
				t.Errorf("%d textures are sparse", len(f.sparse))
			}
		})
	})
}

// Nothing executes there, so Request stands in for the shader. This is a test of
// validation, and of the memory that the kernel gives out.
func TestSparseBindingOnRADV(t *testing.T) {
	testenv.Heavy(t)
	realdriver.On(t, "vangogh", func(t *testing.T) {
		c := small()
		c.across, c.texels = 2, 8192 // all of it fits this driver's address space
		var before uint64            // what the driver takes for itself
		c.watch = func(dev *device.Device) *device.Device {
			before, _ = realdriver.KernelBytes(t)
			return dev
		}
		with(t, c, func(f *flight) {
			quick(t, f)
			for n := range 48 {
				view := f.view(0.05 * float64(n))
				for range 3 {
					must(t, f.m.Request(f.plots[n%len(f.plots)], resmgr.Region{X: 1024 * (n % 7), Y: 1024 * (n / 7), Width: 768, Height: 768, Layers: 1}))
					must(t, f.draw(view))
				}
				settled(t, f, view)
			}
			_, peak := realdriver.KernelBytes(t)
			moved := f.m.Snapshot().Transfers
			t.Logf("the kernel gave %.2f MiB, staging included, for %d MiB of uploads", float64(peak-before)/(1<<20), moved.Uploaded>>20)
			if peak-before > defaultBudget || moved.Uploaded < 2*defaultBudget || len(f.sparse) < len(f.plots) {
				t.Errorf("%d textures were sparse, %d bytes were uploaded, and the kernel gave %d", len(f.sparse), moved.Uploaded, peak-before)
			}
		})
	})
}

func TestTheCameraClimbsSmoothlyOverPeaks(t *testing.T) {
	last, _, _ := course(0)
	highest := 0.0
	for n := range 10000 {
		eye, _, _ := course(float64(n) * distancePerFrame)
		below := float64(heights()[int(eye[2]*cells)*cells+int(eye[0]*cells)])
		if eye[1] < below+0.1*relief || math.Abs(eye[1]-last[1]) > distancePerFrame {
			t.Fatalf("in frame %d it goes from %v to %v, over land at %v", n, last[1], eye[1], below)
		}
		last, highest = eye, max(highest, below)
	}
	if highest < 0.55*relief {
		t.Errorf("it met no peak: the highest land was %v", highest)
	}
}

// checkLand looks for sky above, and for many colours below.
func checkLand(t *testing.T, picture image.Image) {
	t.Helper()
	size, colors := picture.Bounds().Size(), map[[3]uint32]bool{}
	at := func(x, y int) [3]uint32 {
		r, g, b, _ := picture.At(x, y).RGBA()
		return [3]uint32{r >> 8, g >> 8, b >> 8}
	}
	for i := size.X * size.Y / 2; i < size.X*size.Y; i++ {
		colors[at(i%size.X, i/size.X)] = true
	}
	if top := at(size.X/2, 0); len(colors) < size.X*size.Y/8 || top[2] < top[0]+30 {
		t.Errorf("the lower half of %v pixels has %d colours, and the top is %v", size, len(colors), top)
	}
}

func TestTheWindowShowsTheFrame(t *testing.T) {
	eachWay(t, func(t *testing.T, c config) {
		if realdriver.Current() != "" {
			t.Skip("Debian's drivers test the window")
		}
		folder := t.TempDir()
		display, stop, err := testenv.StartDisplay(folder)
		if err != nil {
			testenv.Missing(t, "Xvfb", err)
		}
		defer stop()
		t.Setenv("DISPLAY", display)
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		c.headless, c.across, c.texels = false, 1, 1024
		with(t, c, func(f *flight) {
			must(t, f.makeLand(plot.paint))
			must(t, f.fly(0))
			size := image.Pt(131, 91)
			f.screen.GLFW.SetSize(size.X, size.Y)
			for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); glfw.WaitEventsTimeout(0.02) {
				must(t, f.fly(0))
				picture := settled(t, f, f.view(0))
				x, y := f.screen.GLFW.GetPos()
				shown, err := testenv.OnScreen(folder, picture, x, y)
				must(t, err)
				if shown && picture.Rect.Size() == size {
					checkLand(t, picture)
					return
				}
			}
			t.Error("the window never showed the frame at its new size")
		})
	})
}

func TestFlags(t *testing.T) {
	testdev.Vulkan(t)
	t.Chdir(t.TempDir())
	self, err := os.Executable()
	must(t, err)
	for name, limit := range map[string]string{"small.toml": "24 MiB", "tiny.toml": "1 MiB"} {
		must(t, os.WriteFile(name, []byte("[vram]\nlimit = \""+limit+"\"\n"), 0o666))
	}
	for _, c := range []struct {
		flags, want string
		status      int
	}{
		{"--headless --frames 2 --size 96x64 --profile small.toml --screenshot out.png", "16384 MiB of texels", 0},
		{"--headless --frames 1 --profile tiny.toml", `budget "vram"`, 1},
		{"--headless", "needs --frames", 2},
		{"--path tiles", "want one of sparse, atlas, whole", 2},
		{"--frames 1", "no display", 2},
	} {
		cmd := exec.CommandContext(t.Context(), self, append(strings.Fields(c.flags), "--validate")...)
		cmd.Env = append(os.Environ(), asProgram+"=1", "DISPLAY=", "RESMGR_PROFILE=")
		out, _ := cmd.CombinedOutput()
		if status := cmd.ProcessState.ExitCode(); status != c.status || !strings.Contains(string(out), c.want) || strings.Contains(string(out), "validation:") {
			t.Errorf("%s: exit status %d, want %d and %q in:\n%s", c.flags, status, c.status, c.want, out)
		}
	}
	file, err := os.ReadFile("out.png")
	must(t, err)
	picture, err := png.Decode(bytes.NewReader(file))
	must(t, err)
	checkLand(t, picture)
}
