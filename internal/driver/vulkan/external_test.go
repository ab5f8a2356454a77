//go:build cgo && unix

package vulkan

import (
	"math"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"github.com/resmgr/resmgr/internal/driver"
)

// askedFor allocates from the fake, and returns what Vulkan was asked for.
func askedFor(t *testing.T, d *Driver, req driver.Request) (driver.Memory, string) {
	t.Helper()
	req.Size, req.Map, req.Bare = 256, true, true
	mem, err := d.Allocate(req)
	check(t, err)
	got, _, _ := strings.Cut(string(mem.Mapped), "\x00")
	return mem, got
}

func TestWin32Handles(t *testing.T) {
	t.Setenv("FAKE_WIN32", "1")
	d := openFake(t)
	if d.Info().Shares != driver.OpaqueWin32 {
		t.Fatalf("the device shares by %#x", d.Info().Shares)
	}
	mem, got := askedFor(t, d, driver.Request{External: &driver.External{Type: driver.OpaqueWin32}})
	if got != "export 2;" {
		t.Errorf("an export asked for %q", got)
	}
	for range 2 {
		handle, err := d.Export(mem, driver.OpaqueWin32)
		check(t, err)
		check(t, syscall.Close(int(handle)))
	}
	kept := int(d.win32.of[mem.Handle])
	check(t, syscall.Fstat(kept, new(syscall.Stat_t)))
	d.Free(mem)
	if err := syscall.Fstat(kept, new(syscall.Stat_t)); err == nil {
		t.Error("the driver's own handle outlives its memory")
	}

	mem, got = askedFor(t, d, driver.Request{
		For: driver.Object{Handle: 6, Texture: true}, External: &driver.External{Type: driver.OpaqueWin32, Imported: true, Handle: 77},
	})
	defer d.Free(mem)
	if got != "import 2 from 77;image 6, buffer 0;" {
		t.Errorf("an import asked for %q", got)
	}
}

// Unlike lavapipe, the fake follows Vulkan and leaves the descriptor of a failed import open.
func TestARefusedImportLeavesNoDescriptor(t *testing.T) {
	d := openFake(t)
	file, err := os.Open(os.DevNull)
	check(t, err)
	defer file.Close()
	lowestFree := func() int {
		fd, err := syscall.Dup(int(file.Fd()))
		check(t, err)
		check(t, syscall.Close(fd))
		return fd
	}
	before := lowestFree()
	t.Setenv("FAKE_FAIL", "vkAllocateMemory -1000072003")
	_, err = d.Allocate(driver.Request{Size: 256, External: &driver.External{Type: driver.OpaqueFD, Imported: true, Handle: file.Fd()}})
	if err == nil || !strings.Contains(err.Error(), "VK_ERROR_INVALID_EXTERNAL_HANDLE") || lowestFree() != before {
		t.Errorf("got %v, and the lowest free descriptor went from %d to %d", err, before, lowestFree())
	}
}

func TestAProgramsChainOutranksOurs(t *testing.T) {
	t.Setenv("FAKE_RICH", "1")
	const priorityInfo = 1000238001
	link := &struct {
		sType uint32
		next  uintptr
		value uint32
	}{sType: priorityInfo, value: math.Float32bits(0.75)}
	var pinner runtime.Pinner
	pinner.Pin(link)
	defer pinner.Unpin()
	d := openFake(t)
	mem, got := askedFor(t, d, driver.Request{Priority: 0.25, External: &driver.External{Next: uintptr(unsafe.Pointer(link))}})
	defer d.Free(mem)
	if got != "flags 2;priority 0.75;" {
		t.Errorf("it asked for %q", got)
	}
}

// A software driver keeps content whatever the barriers say, so only the fake shows them.
func TestSharedObjectsChangeFamilyAndKeepTheirLayout(t *testing.T) {
	d := openFake(t)
	mem, _ := askedFor(t, d, driver.Request{})
	defer d.Free(mem)
	image, buf := driver.Object{Handle: 1, Texture: true, Layout: 5}, driver.Object{Handle: 2}
	_, err := d.Submit([]driver.Op{
		{Kind: driver.OpTakeOver, Dst: image, Spec: texture(8, 1)}, {Kind: driver.OpTakeOver, Dst: buf},
		{Kind: driver.OpHandOver, Dst: image, Spec: texture(8, 1)}, {Kind: driver.OpHandOver, Dst: buf},
	})
	check(t, err)
	// VK_QUEUE_FAMILY_EXTERNAL prints as -2.
	got, _, _ := strings.Cut(string(mem.Mapped), "\x00")
	if !strings.HasPrefix(got, "image -2 in 5 > 0 in 5;buffer -2 > 0;") || !strings.HasSuffix(got, ";image 0 in 5 > -2 in 5;buffer 0 > -2;") {
		t.Errorf("the barriers are %q", got)
	}
}
