//go:build cgo

package vulkan

import (
	"errors"
	"math/bits"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
	"github.com/resmgr/resmgr/pixel"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func openReal(tb testing.TB, o Options) *Driver {
	d, err := open(vk.LibraryNames(), o)
	if errors.Is(err, ErrNoDriver) || err != nil && strings.Contains(err.Error(), vk.ValidationLayer) {
		testenv.Missing(tb, "a Vulkan driver and the validation layer", err)
	}
	check(tb, err)
	return d
}

func openValidated(t *testing.T) *Driver {
	return openReal(t, Options{Validate: true, OnMessage: func(text string) { t.Error(text) }})
}

func buffer(size uint64) driver.Spec { return driver.Spec{Size: size, Usage: driver.Vertex} }

func texture(side uint32, levels uint8) driver.Spec {
	size, _ := pixel.RGBA8.TextureSize(int(side), int(side), 1, 1, int(levels))
	return driver.Spec{
		Size: size, Format: pixel.RGBA8, Width: side, Height: side, Depth: 1, Layers: 1,
		Usage: driver.Sampled, Shape: driver.Flat, Levels: levels, Samples: 1, Mips: levels > 1,
	}
}

func upload(from, to driver.Object, spec driver.Spec, r driver.Region) driver.Op {
	return driver.Op{Kind: driver.OpUpload, Src: from, Dst: to, Spec: spec, Region: r}
}

// place makes a resource in a block of its own, and returns how to end both.
func place(tb testing.TB, d *Driver, spec driver.Spec) (driver.Object, driver.Memory, func()) {
	needs, err := d.Needs(spec)
	check(tb, err)
	req := driver.Request{Size: needs.Size}
	for needs.Types>>req.Type&1 == 0 {
		req.Type++
	}
	mem, err := d.Allocate(req)
	check(tb, err)
	o, err := d.Create(spec, mem, 0, needs.Size)
	check(tb, err)
	return o, mem, func() {
		d.Destroy([]driver.Object{o})
		d.Free(mem)
	}
}

func TestConformance(t *testing.T) {
	for name, separate := range map[string]bool{"ranges": false, "separate": true} {
		t.Run(name, func(t *testing.T) {
			drivertest.Run(t, func(t *testing.T) driver.Driver {
				return openReal(t, Options{Validate: true, SeparateBuffers: separate, OnMessage: func(text string) { t.Error(text) }})
			})
		})
	}
}

func TestValidationCatchesPlantedFaults(t *testing.T) {
	var messages string
	d := openReal(t, Options{Validate: true, OnMessage: func(text string) {
		messages += text + "\n"
	}})
	a, _, end := place(t, d, buffer(256))
	b, err := d.takeBatch()
	check(t, err)
	rec, err := d.device.Begin(b)
	check(t, err)
	rec.Copy(a.Handle, 0, a.Handle, 64, 64)
	rec.Copy(a.Handle, 64, a.Handle, 128, 64)
	d.device.DestroyBatch(d.pool, b)
	end()
	if !regexp.MustCompile("READ.AFTER.WRITE").MatchString(messages) {
		t.Errorf("a missing barrier gave %q", messages)
	}

	needEveryMessage(t)
	messages = ""
	place(t, d, buffer(256))
	check(t, d.Close())
	if !strings.Contains(messages, "vkDestroyDevice") {
		t.Errorf("a leak gave %q", messages)
	}
}

func needEveryMessage(t *testing.T) {
	t.Helper()
	if testenv.Wine() {
		t.Skip("Wine drops the messages that name memory, or a device that is being destroyed")
	}
}

func TestNamesAndOwnersReachValidation(t *testing.T) {
	needEveryMessage(t)
	var messages string
	d := openReal(t, Options{Validate: true, Labels: true, OnMessage: func(text string) { messages += text + "\n" }})
	buf, _, _ := place(t, d, buffer(256))
	tex, _, _ := place(t, d, texture(4, 1))
	d.Label(buf, "city/vertices")
	d.Label(tex, "terrain/height")
	if n := testing.AllocsPerRun(10, func() { d.Label(buf, "city/vertices") }); n != 0 {
		t.Errorf("Label makes %v allocations", n)
	}

	needs, err := d.Needs(buffer(256))
	check(t, err)
	mem, err := d.Allocate(driver.Request{Type: bits.TrailingZeros32(needs.Types), Size: needs.Size, For: buf})
	check(t, err)
	if messages != "" {
		t.Fatal(messages)
	}
	_, _ = d.Create(buffer(256), mem, 0, needs.Size)
	if !strings.Contains(messages, "memory-01508") {
		t.Errorf("binding to another's dedicated memory gave %q", messages)
	}

	messages = ""
	check(t, d.Close())
	for _, want := range []string{`VkBuffer \w+\[city/vertices\]`, `VkImage \w+\[terrain/height\]`, `VkImageView \w+\[terrain/height\]`} {
		if !regexp.MustCompile(want).MatchString(messages) {
			t.Errorf("no leak is %s:\n%s", want, messages)
		}
	}
}

func TestAttachUsesOnlyWhatIsListed(t *testing.T) {
	d := openReal(t, Options{Labels: true})
	defer d.Close()
	all, heaps := d.Handles(), make([]driver.HeapBudget, len(d.Info().Heaps))
	none := all
	none.Features, none.Extensions = vk.Features{}, nil
	for listed, h := range map[bool]Handles{true: all, false: none} {
		attached, err := Attach(h)
		check(t, err)
		_, err = attached.Needs(driver.Spec{Size: 1, Usage: driver.Addressed})
		got := [...]bool{attached.Info().Labels, attached.Budgets(heaps), err == nil}
		gpu := d.config.GPU
		if want := [...]bool{listed, listed && slices.Contains(gpu.Extensions, vk.MemoryBudget), listed && gpu.Features.BufferDeviceAddress}; got != want {
			t.Errorf("labels, budgets and addresses are %v, want %v", got, want)
		}
		check(t, attached.Close())
	}
	t.Logf("%s has %q, %+v and the budgets %+v", d.Info().Version, all.Extensions, all.Features, heaps)
}

// The layer follows every level's layout and every hazard through the reordered commands.
func TestRandomBatchesPassValidation(t *testing.T) {
	d := openValidated(t)
	defer d.Close()
	spec := texture(16, 4)
	tex, _, endTexture := place(t, d, spec)
	defer endTexture()
	buf, _, endBuffer := place(t, d, buffer(2048))
	defer endBuffer()
	lesser, _, endLesser := place(t, d, spec.From(1))
	defer endLesser()
	rng := rand.New(rand.NewPCG(5, 6))
	ops := []driver.Op{{Kind: driver.OpInit, Dst: tex, Spec: spec}, {Kind: driver.OpInit, Dst: lesser, Spec: spec.From(1)}}
	for range 50 {
		for range 30 {
			r := spec.Level(rng.IntN(3))
			r.X, r.Y, r.Width, r.Height = rng.Uint32N(r.Width-1), rng.Uint32N(r.Height-1), 2, 2
			at := 4 * rng.Uint64N(200)
			ops = append(ops, []driver.Op{
				{Kind: driver.OpUpload, Src: buf, SrcOffset: at, Dst: tex, Spec: spec, Region: r},
				{Kind: driver.OpDownload, Src: tex, Dst: buf, DstOffset: at, Spec: spec, Region: r},
				{Kind: driver.OpCopy, Src: buf, SrcOffset: at, Dst: buf, DstOffset: at + 64, Size: 64},
				{Kind: driver.OpMips, Dst: tex, Spec: spec},
				{Kind: driver.OpCopyTexture, Src: tex, Dst: lesser, DstTop: 1, Spec: spec},
				{Kind: driver.OpCopyTexture, Src: lesser, SrcTop: 1, Dst: tex, Spec: spec},
			}[max(rng.IntN(12)-6, rng.IntN(3))])
		}
		serial, err := d.Submit(ops)
		check(t, err)
		check(t, d.Wait(serial, time.Minute))
		ops = ops[:0]
	}
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	d := openReal(t, Options{})
	defer d.Close()
	spec := texture(16, 5)
	tex, _, endTexture := place(t, d, spec)
	defer endTexture()
	buf, mem, endBuffer := place(t, d, buffer(4096))
	defer endBuffer()
	ops := []driver.Op{
		{Kind: driver.OpInit, Dst: tex, Spec: spec},
		upload(buf, tex, spec, spec.Level(0)),
		{Kind: driver.OpMips, Dst: tex, Spec: spec},
		{Kind: driver.OpDownload, Src: tex, Dst: buf, Spec: spec, Region: spec.Level(1)},
		{Kind: driver.OpCopy, Src: buf, Dst: buf, DstOffset: 2048, Size: 64},
	}
	var api driver.Driver = d
	dead := make([]driver.Object, 1)
	if n := testing.AllocsPerRun(100, func() {
		_, err := api.Needs(spec)
		check(t, err)
		needs, err := api.Needs(buffer(100))
		check(t, err)
		dead[0], err = api.Create(buffer(100), mem, 0, needs.Size)
		check(t, err)
		api.Destroy(dead)
		_, err = api.Submit(ops)
		check(t, err)
		serial, err := api.Submit(nil)
		check(t, err)
		_, err = api.Completed()
		check(t, err)
		check(t, api.Wait(serial, time.Minute))
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestPredictedNeedsAreTheDrivers(t *testing.T) {
	d := openValidated(t)
	defer d.Close()
	for usage := range bufferUsages {
		for _, size := range []uint64{2, 63, 1000, 123457, 1<<28 + 1} {
			got, err := d.Needs(driver.Spec{Size: size, Usage: usage})
			check(t, err)
			if want, _ := d.ask(&vk.Resource{Size: size, Usage: bufferUsage(usage)}); got != want {
				t.Fatalf("usage %#x, size %d: got %+v, want %+v", usage, size, got, want)
			}
		}
	}
}

func TestLearnPredictsOnlyWhatItSaw(t *testing.T) {
	round := func(n, to uint64) uint64 { return (n + to - 1) / to * to }
	for name, c := range map[string]struct {
		needs func(uint64) driver.Needs
		upTo  uint64
	}{
		"exact":     {func(n uint64) driver.Needs { return driver.Needs{Size: n} }, 1<<64 - 1},
		"rounded":   {func(n uint64) driver.Needs { return driver.Needs{Size: round(n, 256)} }, 1<<64 - 1},
		"padded":    {func(n uint64) driver.Needs { return driver.Needs{Size: round(n+4, 256)} }, 0},
		"paged":     {func(n uint64) driver.Needs { return driver.Needs{Size: round(n, 16<<min(n>>16, 8))} }, 0},
		"dedicated": {func(n uint64) driver.Needs { return driver.Needs{Size: n, PrefersDedicated: n > 1<<24} }, 1<<20 + 13},
	} {
		var class bufferClass
		check(t, class.learn(func(n uint64) (driver.Needs, error) { return c.needs(n), nil }))
		if class.upTo != c.upTo {
			t.Errorf("%s: predicts up to %d, want %d", name, class.upTo, c.upTo)
		}
	}
}

func TestTextureCacheIsBounded(t *testing.T) {
	d := openReal(t, Options{})
	defer d.Close()
	spec := texture(1, 1)
	for i := range uint32(maxCachedTextures + 10) {
		spec.Width, spec.Height = 1+i%100, 1+i/100
		_, err := d.Needs(spec)
		check(t, err)
	}
	if n := len(d.textures); n == 0 || n > maxCachedTextures {
		t.Errorf("%d entries", n)
	}
}

func TestRank(t *testing.T) {
	gpu := func(name string, kind, version, queue uint32) *vk.GPU {
		return &vk.GPU{Name: name, Kind: kind, Version: version, Queues: []uint32{0, queue}}
	}
	all := []*vk.GPU{
		gpu("old", vk.DiscreteGPU, 1<<22, vk.QueueGraphics),
		gpu("compute", vk.DiscreteGPU, vk.Version13, 0),
		gpu("software", 4, vk.Version13, vk.QueueGraphics),
		gpu("integrated", vk.IntegratedGPU, vk.Version13, vk.QueueGraphics),
		gpu("discrete", vk.DiscreteGPU, vk.Version11, vk.QueueGraphics),
	}
	if got, err := rank(all); !slices.Equal(names(got), []string{"discrete", "integrated", "software"}) {
		t.Errorf("got %q, %v", names(got), err)
	}
	if _, err := rank(all[:2]); !errors.Is(err, ErrNoDriver) || !strings.Contains(err.Error(), "compute") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkBufferLife(b *testing.B) {
	d := openReal(b, Options{})
	defer d.Close()
	_, mem, end := place(b, d, buffer(4096))
	defer end()
	dead := make([]driver.Object, 1)
	b.ReportAllocs()
	for b.Loop() {
		needs, _ := d.Needs(buffer(1000))
		dead[0], _ = d.Create(buffer(1000), mem, 0, needs.Size)
		d.Destroy(dead)
	}
}

func TestAttachNeedsAGraphicsQueueOf11(t *testing.T) {
	const transferOnly = 4
	gpu := &vk.GPU{Version: vk.Version11, Queues: []uint32{transferOnly, vk.QueueGraphics}}
	check(t, (&Handles{QueueFamily: 1}).checkAgainst(gpu))
	if err := new(Handles).checkAgainst(gpu); err == nil || !strings.Contains(err.Error(), "cannot do graphics") {
		t.Errorf("with a transfer queue: %v", err)
	}
	gpu.Version = 1 << 22
	if err := (&Handles{QueueFamily: 1}).checkAgainst(gpu); err == nil || !strings.Contains(err.Error(), "1.0.0") {
		t.Errorf("with an old GPU: %v", err)
	}
}

func TestEachCompressedFormatHasItsFeature(t *testing.T) {
	for _, f := range pixel.Formats() {
		family := strings.Replace(f.String()[:2], "EA", "ET", 1)
		if got := vk.Compression(uint32(f)); f.Compressed() != (got != nil) || got != nil && !strings.HasPrefix(got.Name, "textureCompression"+family) {
			t.Errorf("%v: got %+v", f, got)
		}
	}
}
