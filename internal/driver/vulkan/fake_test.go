//go:build cgo && unix

package vulkan

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

// fake builds testdata/fake.c, and checks at the end that nothing is left alive in it.
func fake(t *testing.T) []string {
	lib := []string{filepath.Join(t.TempDir(), "fake.so")}
	cc := strings.Fields(cmp.Or(os.Getenv("CC"), "cc"))
	if out, err := exec.Command(cc[0], append(cc[1:], "-shared", "-fPIC", "-Ivk", "-o", lib[0], "testdata/fake.c")...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Cleanup(func() {
		var made teardown
		defer made.run()
		if gpus, err := findGPUs(lib, Options{}, &made); err != nil || gpus[0].Name != "1 live" {
			t.Errorf("got %q, %v; want only this instance alive", names(gpus), err)
		}
	})
	return lib
}

func openFake(t *testing.T) *Driver {
	d, err := open(fake(t), Options{})
	check(t, err)
	t.Cleanup(func() { check(t, d.Close()) })
	return d
}

// workload makes one of everything, and ends what it made even if a step fails.
func workload(lib []string, midway func(...driver.Object)) error {
	d, err := open(lib, Options{})
	if err != nil {
		return err
	}
	defer d.Close()
	mem, err := d.Allocate(driver.Request{Size: 8192, Map: true})
	if err != nil {
		return err
	}
	defer d.Free(mem)
	buf, err := d.Create(buffer(256), mem, 0, 256)
	if err != nil {
		return err
	}
	defer d.Destroy([]driver.Object{buf})
	spec := texture(8, 1)
	tex, own, err := d.CreateDedicated(spec, driver.Request{Size: 4096})
	if err != nil {
		return err
	}
	defer d.Free(own)
	defer d.Destroy([]driver.Object{tex})
	serial, err := d.Submit([]driver.Op{{Kind: driver.OpInit, Dst: tex, Spec: spec}, upload(buf, tex, spec, spec.Level(0))})
	if err != nil {
		return err
	}
	midway(buf, tex)
	return d.Wait(serial, time.Second)
}

func growStack(depth int) byte {
	var frame [1024]byte
	if depth == 0 {
		runtime.GC()
		return 0
	}
	frame[depth] = growStack(depth - 1)
	return frame[depth/2]
}

// The runtime dies of a pointer below 4096 on a stack that it moves.
func TestSmallHandlesSurviveStackGrowth(t *testing.T) {
	check(t, workload(fake(t), func(objects ...driver.Object) {
		growStack(1000)
		runtime.GC()
		if objects[0].Handle != 0x1c || objects[1].Handle != 0x1c || objects[1].View != 0x1c {
			t.Errorf("got %+v", objects)
		}
	}))
}

func TestEachFailureLeavesNothingBehind(t *testing.T) {
	lib := fake(t)
	for _, name := range strings.Fields(`vkCreateInstance vkEnumeratePhysicalDevices vkCreateDevice vkCreateCommandPool
		vkAllocateMemory vkMapMemory vkCreateBuffer vkBindBufferMemory vkCreateImage vkBindImageMemory vkCreateImageView
		vkCreateFence vkAllocateCommandBuffers vkBeginCommandBuffer vkEndCommandBuffer vkQueueSubmit vkWaitForFences`) {
		t.Setenv("FAKE_FAIL", name+" -2")
		if err := workload(lib, func(...driver.Object) {}); !errors.Is(err, driver.ErrOutOfMemory) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSubmitNeverWaits(t *testing.T) {
	d := openFake(t)
	t.Setenv("FAKE_FAIL", "vkGetFenceStatus 1")
	for want := uint64(1); want <= 1000; want++ {
		if got, err := d.Submit(nil); got != want || err != nil {
			t.Fatalf("got %d, %v; want %d", got, err, want)
		}
	}
	t.Setenv("FAKE_FAIL", "vkWaitForFences 2")
	if err := d.Wait(400, time.Hour); !errors.Is(err, driver.ErrTimeout) {
		t.Errorf("got %v, want a timeout", err)
	}
	t.Setenv("FAKE_FAIL", "vkGetFenceStatus 1")
	check(t, d.Wait(600, time.Hour))
	next, _ := d.Submit(nil)
	if done, err := d.Completed(); done != 600 || next != 1001 || err != nil {
		t.Errorf("completed %d, next %d, %v", done, next, err)
	}
}

func TestCloseGivesUpOnAFenceAndCanBeRepeated(t *testing.T) {
	d := openFake(t)
	serial, err := d.Submit(nil)
	check(t, err)
	t.Setenv("FAKE_FAIL", "vkWaitForFences 2")
	if err := d.Close(); !errors.Is(err, driver.ErrTimeout) {
		t.Fatalf("got %v, want a timeout", err)
	}
	t.Setenv("FAKE_FAIL", "")
	check(t, d.Wait(serial, time.Hour))
}

func TestLossIsPermanent(t *testing.T) {
	d := openFake(t)
	serial, err := d.Submit(nil)
	check(t, err)
	t.Setenv("FAKE_FAIL", "vkWaitForFences -4")
	first := d.Wait(serial, time.Hour)
	t.Setenv("FAKE_FAIL", "")
	_, submit := d.Submit(nil)
	_, completed := d.Completed()
	_, allocate := d.Allocate(driver.Request{Size: 256})
	_, create := d.Create(buffer(1), driver.Memory{}, 0, 256)
	for i, err := range []error{first, d.Wait(serial, 0), submit, completed, allocate, create} {
		if !errors.Is(err, driver.ErrDeviceLost) {
			t.Errorf("call %d: got %v", i, err)
		}
	}
}

func TestBufferNeedsMakeNoCall(t *testing.T) {
	d := openFake(t)
	t.Setenv("FAKE_FAIL", "vkCreateBuffer -2")
	if got, err := d.Needs(buffer(257)); got != (driver.Needs{Size: 512, Align: 256, Types: 1}) || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBuffersAreRangesWhereTheyCanBe(t *testing.T) {
	t.Setenv("FAKE_RICH", "1")
	d := openFake(t)
	// The fake rounds sizes up to 256, and has no buffer in memory type 1.
	d.config.GPU.MaxBufferSize = 2048
	addressed, aliased := driver.Spec{Size: 256, Usage: driver.Addressed}, driver.Spec{Size: 256, Aliased: true}
	for name, c := range map[string]struct {
		req    driver.Request
		spec   driver.Spec
		offset uint64
		ranged bool
	}{
		"the last range":      {driver.Request{Size: 1024}, addressed, 768, true},
		"in an uneven block":  {driver.Request{Size: 1000}, addressed, 512, true},
		"below the limit":     {driver.Request{Size: 4096}, addressed, 1792, true},
		"beyond the limit":    {driver.Request{Size: 4096}, addressed, 2048, false},
		"aliased":             {driver.Request{Size: 1024}, aliased, 256, false},
		"another memory type": {driver.Request{Size: 1024, Type: 1}, addressed, 256, false},
		"dedicated":           {driver.Request{Size: 256, For: driver.Object{Handle: 5}}, addressed, 0, false},
	} {
		t.Setenv("FAKE_FAIL", "")
		mem, err := d.Allocate(c.req)
		check(t, err)
		t.Setenv("FAKE_FAIL", "vkCreateBuffer -2")
		got, err := d.Create(c.spec, mem, c.offset, 256)
		if want := (driver.Object{Handle: 0x1c, View: 1<<50 + c.offset, Offset: c.offset, Borrowed: true}); c.ranged && got != want || c.ranged != (err == nil) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
		if err == nil {
			d.Destroy([]driver.Object{got})
		}
		d.Free(mem)
	}
}

func TestCreateChecksTheRange(t *testing.T) {
	d := openFake(t)
	for _, r := range [][2]uint64{{0, 257}, {128, 512}} {
		if _, err := d.Create(buffer(257), driver.Memory{}, r[0], r[1]); err == nil {
			t.Errorf("offset and size %v were accepted", r)
		}
	}
	if _, _, err := d.CreateDedicated(buffer(257), driver.Request{Size: 257}); err == nil {
		t.Error("too little dedicated memory was accepted")
	}
}

func TestMissingParts(t *testing.T) {
	_, err := open([]string{filepath.Join(t.TempDir(), "libabsent.so")}, Options{})
	if !errors.Is(err, ErrNoDriver) || !strings.Contains(err.Error(), "libabsent.so") {
		t.Errorf("with no loader: %v", err)
	}
	_, err = open(fake(t), Options{Validate: true})
	if err == nil || errors.Is(err, ErrNoDriver) || !strings.Contains(err.Error(), vk.ValidationLayer) {
		t.Errorf("with no layer: %v", err)
	}
}

func TestWhatAnAllocationAsksFor(t *testing.T) {
	for _, c := range []struct {
		rich bool
		req  driver.Request
		want string
	}{
		{false, driver.Request{Priority: 1}, ""},
		{false, driver.Request{For: driver.Object{Handle: 5}}, "image 0, buffer 5;"},
		{true, driver.Request{}, "flags 2;"},
		{true, driver.Request{Priority: 0.25, For: driver.Object{Handle: 5}}, "flags 2;priority 0.25;image 0, buffer 5;"},
		{true, driver.Request{For: driver.Object{Handle: 6, Texture: true}}, "image 6, buffer 0;"},
	} {
		t.Run(c.want, func(t *testing.T) {
			if c.rich {
				t.Setenv("FAKE_RICH", "1")
			}
			d := openFake(t)
			c.req.Size, c.req.Map = 256, true
			mem, err := d.Allocate(c.req)
			check(t, err)
			defer d.Free(mem)
			if got, _, _ := strings.Cut(string(mem.Mapped), "\x00"); got != c.want {
				t.Errorf("%+v asked for %q", c.req, got)
			}
		})
	}
}

// A software driver finishes each command before the next, and the validation
// layer does not follow the host, so neither would miss these.
func TestTransfersAreFencedOffFromTheProgramAndTheHost(t *testing.T) {
	d := openFake(t)
	mem, err := d.Allocate(driver.Request{Size: 8192, Map: true})
	check(t, err)
	defer d.Free(mem)
	buf, err := d.Create(buffer(256), mem, 0, 256)
	check(t, err)
	defer d.Destroy([]driver.Object{buf})
	_, err = d.Submit([]driver.Op{
		{Kind: driver.OpCopy, Src: buf, Dst: buf, DstOffset: 64, Size: 64},
		{Kind: driver.OpCopy, Src: buf, SrcOffset: 64, Dst: buf, DstOffset: 128, Size: 64},
	})
	check(t, err)

	const allStages, transfer, host = 0x10000, 0x1000, 0x4000
	const anyRead, anyWrite, transferRead, transferWrite, hostRead, hostWrite = 0x8000, 0x10000, 0x800, 0x1000, 0x2000, 0x4000
	want := fmt.Sprintf(strings.Repeat("%x %x > %x %x;", 3),
		allStages, anyWrite, transfer, transferRead|transferWrite,
		transfer, transferWrite, transfer, transferRead|transferWrite,
		transfer, transferWrite, allStages|host, anyRead|anyWrite|hostRead|hostWrite)
	if got, _, _ := strings.Cut(string(mem.Mapped), "\x00"); got != want {
		t.Errorf("the barriers are %q, want %q", got, want)
	}
}

// The fake has Vulkan 1.1, where all of these are extensions.
func TestExtensionsOfAnOldDevice(t *testing.T) {
	heaps, addressed := make([]driver.HeapBudget, 1), driver.Spec{Size: 256, Usage: driver.Addressed}
	d := openFake(t)
	if _, err := d.Needs(addressed); !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "bufferDeviceAddress") {
		t.Errorf("without addresses: %v", err)
	}
	if d.Budgets(heaps) || d.Info().Labels {
		t.Error("a bare device has budgets or labels")
	}

	t.Setenv("FAKE_RICH", "1")
	d = openFake(t)
	if !d.Budgets(heaps) || heaps[0] != (driver.HeapBudget{Budget: 1 << 40, Usage: 77}) {
		t.Errorf("the budgets are %+v", heaps)
	}
	if n := testing.AllocsPerRun(10, func() { d.Budgets(heaps) }); n != 0 {
		t.Errorf("Budgets makes %v allocations", n)
	}
	o, _, end := place(t, d, addressed)
	if end(); o.View != 1<<50 {
		t.Errorf("the buffer is %+v", o)
	}
	target := texture(8, 1)
	for usage, want := range map[driver.Usage]uint32{driver.RenderTarget: 1, driver.RenderTarget | driver.Transient: 3} {
		target.Usage = usage
		r := d.image(&target)
		if got, err := d.ask(&r); got.Types != want || err != nil || (r.Usage&vk.ImageTransfer == 0) != (want == 3) {
			t.Errorf("usage %#x became %#x, and needs %+v, %v", usage, r.Usage, got, err)
		}
	}
}
