//go:build linux && cgo

package main

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
)

// asProgram, in the environment, makes the test binary the example itself.
const asProgram = "RESMGR_TEST_DEFERRED"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// small has a world of 64 MiB, and every feature on. A limit of 0 is none.
func small(limit uint64) config {
	c := config{Options: viewer.Options{Width: 160, Height: 120}, headless: true, transferQueue: true, indexing: true, texels: 256}
	c.Manager.Profile.VRAM.Limit = limit
	return c
}

const quarter = 16 << 20

// with runs a test on a renderer, and returns what the driver was asked. A validation message or a leak fails it.
func with(t *testing.T, c config, test func(r *renderer)) drivertest.Counts {
	t.Helper()
	t.Setenv("RESMGR_PROFILE", "")
	var findings bytes.Buffer
	var spy *drivertest.Spy
	c.Manager.Report, c.OnMessage = &findings, func(message string) { t.Errorf("validation: %s", message) }
	c.watch = func(dev *device.Device) *device.Device {
		dev, spy = testdev.Spy(dev)
		return dev
	}
	r, err := open(c)
	must(t, err)
	defer func() {
		if err := r.close(); err != nil {
			t.Errorf("close: %v\n%s", err, &findings)
		}
	}()
	test(r)
	counts := spy.Counts()
	if limit := c.Manager.Profile.VRAM.Limit; limit != 0 && counts.PeakDeviceBytes > limit {
		t.Errorf("the driver held %d bytes, under a budget of %d", counts.PeakDeviceBytes, limit)
	}
	return counts
}

func needVulkan(t *testing.T) {
	t.Helper()
	testdev.Vulkan(t)
}

func settled(t *testing.T, r *renderer, walked float64) *image.NRGBA {
	t.Helper()
	picture, err := r.settle(walked)
	must(t, err)
	return picture
}

// stops go once round the hall, in metres.
var stops = [...]float64{0, 25, 50, 73, 97}

// tour returns the settled picture at each stop, and how many differed on arrival.
func tour(t *testing.T, r *renderer) (pictures [len(stops)]*image.NRGBA, blurred int) {
	t.Helper()
	for i, stop := range stops {
		must(t, r.draw(stop))
		first, err := r.pixels()
		must(t, err)
		// These frames are in flight while textures change under them.
		for step := range 3 {
			must(t, r.draw(stop+float64(2*step)))
		}
		if pictures[i] = settled(t, r, stop); !bytes.Equal(first.Pix, pictures[i].Pix) {
			blurred++
		}
	}
	return pictures, blurred
}

// checkHall looks for the lamps, the haze at the far end, and many colours.
func checkHall(t *testing.T, picture *image.NRGBA) {
	t.Helper()
	size := picture.Rect.Size()
	colors, white := map[color.NRGBA]bool{}, 0
	for i := range size.X * size.Y {
		c := picture.NRGBAAt(i%size.X, i/size.X)
		colors[c] = true
		if min(c.R, c.G, c.B) > 250 {
			white++
		}
	}
	far := picture.NRGBAAt(size.X/2, size.Y*47/100)
	if pixels := size.X * size.Y; len(colors) < pixels/10 || white == 0 || white > pixels/50 || far.B < far.R+10 || far.B > 100 {
		t.Errorf("of %d pixels %d are white; there are %d colours, and the far end is %v", pixels, white, len(colors), far)
	}
}

// The driver is lavapipe under the layer that shows a transfer family.
func TestThePictureIsTheSameUnderAQuarterAndWithATransferQueue(t *testing.T) {
	testenv.Heavy(t)
	realdriver.On(t, "discrete", func(t *testing.T) {
		needVulkan(t)
		var want [len(stops)]*image.NRGBA
		plain := small(0)
		plain.transferQueue = false
		with(t, plain, func(r *renderer) {
			want, _ = tour(t, r)
			checkHall(t, want[0])
			if evicted := r.m.Snapshot().Transfers.Evicted; evicted != 0 || mib(r.hall.Bytes) != 4*mib(quarter) {
				t.Errorf("the world has %d bytes, and with no limit %d were evicted", r.hall.Bytes, evicted)
			}
		})
		for _, transferQueue := range []bool{false, true} {
			c := small(quarter)
			c.transferQueue = transferQueue
			counts := with(t, c, func(r *renderer) {
				got, blurred := tour(t, r)
				for i := range got {
					if !bytes.Equal(got[i].Pix, want[i].Pix) {
						t.Errorf("transfer queue %t: after %v metres the picture differs", transferQueue, stops[i])
					}
				}
				if evicted := r.m.Snapshot().Transfers.Evicted; blurred == 0 || evicted == 0 {
					t.Errorf("the comparison shows nothing: %d pictures differ before they settle, and %d bytes were evicted", blurred, evicted)
				}
			})
			if (counts.Uploads > 0) != transferQueue {
				t.Errorf("transfer queue %t: %d uploads went through one", transferQueue, counts.Uploads)
			}
		}
	})
}

// SwiftShader can index the table, and executes.
func TestOneArrayDrawsWhatPagesDo(t *testing.T) {
	testenv.Heavy(t)
	realdriver.On(t, "swiftshader", func(t *testing.T) {
		needVulkan(t)
		pictures := map[int][]byte{}
		for _, indexing := range []bool{false, true} {
			c := small(0)
			c.indexing, c.texels = indexing, 64
			with(t, c, func(r *renderer) {
				picture := settled(t, r, 0)
				checkHall(t, picture)
				pictures[r.table.pageSlots] = picture.Pix
			})
		}
		if len(pictures) != 2 || !bytes.Equal(pictures[slotsPerMaterial], pictures[tableSlots]) {
			t.Errorf("want one picture from two kinds of table, and there were %d kinds", len(pictures))
		}
	})
}

// Nothing executes there, so this is a test of validation and of the budget.
func TestOnRADV(t *testing.T) {
	testenv.Heavy(t)
	realdriver.On(t, "vangogh", func(t *testing.T) {
		needVulkan(t)
		counts := with(t, small(quarter), func(r *renderer) {
			before := r.m.Snapshot().Transfers.Uploaded
			for _, stop := range stops {
				for n := 0; n < 8 || r.m.Streaming() && n < 100; n++ {
					for _, o := range r.view.Objects { // no shader runs to ask for them
						must(t, r.m.Request(r.hall.Materials[o.Material][0], resmgr.Region{}))
					}
					must(t, r.draw(stop))
				}
			}
			if r.m.Snapshot().Transfers.Uploaded == before {
				t.Error("nothing was streamed in")
			}
			r.width, r.height = 333, 250
			settled(t, r, 0)
			if evicted := r.m.Snapshot().Transfers.Evicted; evicted == 0 || r.table.pageSlots != tableSlots {
				t.Errorf("%d bytes were evicted, and an array has %d slots", evicted, r.table.pageSlots)
			}
		})
		if counts.Uploads == 0 {
			t.Error("no upload went through the second queue")
		}
	})
}

func TestResizeUnderAFullBudget(t *testing.T) {
	needVulkan(t)
	folder := t.TempDir()
	display, stop, err := testenv.StartDisplay(folder)
	if err != nil {
		testenv.Missing(t, "Xvfb", err)
	}
	defer stop()
	t.Setenv("DISPLAY", display)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	await := func(what string, done func() bool) {
		t.Helper()
		for deadline := time.Now().Add(10 * time.Second); !done(); glfw.WaitEventsTimeout(0.02) {
			if time.Now().After(deadline) {
				t.Fatalf("gave up waiting until %s", what)
			}
		}
	}

	c := small(quarter)
	c.headless = false
	with(t, c, func(r *renderer) {
		first, resources := settled(t, r, 0), len(r.m.Snapshot().Resources)
		evicted := r.m.Snapshot().Transfers.Evicted
		var picture *image.NRGBA
		for _, size := range []image.Point{{480, 360}, {91, 131}, first.Rect.Size()} {
			must(t, r.draw(0)) // still in flight when its targets go
			r.screen.GLFW.SetSize(size.X, size.Y)
			must(t, r.draw(0)) // the swapchain may learn of the size before the program does
			await("the window has its new size", func() bool { return image.Pt(r.screen.Size()) == size })
			if picture = settled(t, r, 0); picture.Rect.Size() != size {
				t.Fatalf("the picture is %v, want %v", picture.Rect.Size(), size)
			}
			checkHall(t, picture)
			await("the window shows the frame", func() bool {
				must(t, r.draw(0))
				x, y := r.screen.GLFW.GetPos()
				shown, err := testenv.OnScreen(folder, picture, x, y)
				must(t, err)
				return shown
			})
		}
		if r.m.Snapshot().Transfers.Evicted == evicted {
			t.Error("the larger targets needed no room")
		}
		if !bytes.Equal(picture.Pix, first.Pix) {
			t.Error("back at its first size, the picture differs")
		}
		if got := len(r.m.Snapshot().Resources); got != resources {
			t.Errorf("%d resources became %d", resources, got)
		}
	})
}

func TestFlags(t *testing.T) {
	needVulkan(t)
	t.Chdir(t.TempDir())
	self, err := os.Executable()
	must(t, err)
	for name, limit := range map[string]string{"small.toml": "4 MiB", "tiny.toml": "1 MiB"} {
		must(t, os.WriteFile(name, []byte("[vram]\nlimit = \""+limit+"\"\n"), 0o666))
	}
	for _, c := range []struct {
		flags, want string
		status      int
	}{
		{"--headless --frames 2 --texels 128 --size 160x120 --profile small.toml --screenshot out.png", "No leaks.\nValidation messages: 0.", 0},
		{"--headless --frames 1 --profile tiny.toml", `budget "vram"`, 1},
		{"--headless", "needs --frames", 2},
		{"--texels 100", "a power of two", 2},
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
	decoded, err := png.Decode(bytes.NewReader(file))
	must(t, err)
	picture := image.NewNRGBA(decoded.Bounds())
	draw.Draw(picture, picture.Rect, decoded, image.Point{}, draw.Src)
	checkHall(t, picture)
}
