package engine_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// sharingRig also checks that the test leaves no descriptor open.
func sharingRig(t *testing.T, opts resmgr.Options) *rig {
	dev := testdev.Vulkan(t)
	count := func() (n int) {
		open, err := os.ReadDir("/proc/self/fd")
		if err != nil {
			t.Fatal(err)
		}
		for _, fd := range open {
			// Go's poller opens two of the anonymous kind when it is first needed.
			if target, _ := os.Readlink("/proc/self/fd/" + fd.Name()); !strings.HasPrefix(target, "anon_inode:") {
				n++
			}
		}
		return n
	}
	before := count()
	t.Cleanup(func() {
		if after := count(); after > before {
			t.Errorf("%d descriptors were open before, and %d after", before, after)
		}
	})
	return newRig(t, dev, opts)
}

func (r *rig) close(s device.Shared) {
	r.t.Helper()
	r.ok(syscall.Close(int(s.Handle)))
}

// sharedVariable gives the second process the Shared of its descriptor 3.
const sharedVariable = "RESMGR_TEST_SHARED"

func TestTwoProcessesShareAnImage(t *testing.T) {
	desc := square("frame", 64)
	desc.Usage, desc.Levels, desc.Export = resmgr.Sampled|resmgr.RenderTarget, 2, device.OpaqueFD
	const level0 = 64 * 64 * 4
	first, reply := noise(1, level0*5/4), noise(2, level0)
	r := sharingRig(t, resmgr.Options{})

	if text := os.Getenv(sharedVariable); text != "" {
		var shared device.Shared
		r.ok(json.Unmarshal([]byte(text), &shared))
		shared.Handle = 3
		tex, err := r.ImportTexture(desc, shared)
		r.ok(err)
		r.close(shared)
		if r.ok(r.TakeOver(tex)); r.spy.Counts().Ops != 1 {
			t.Error("more than the acquire was submitted, and a first layout would discard the content")
		}
		r.holds(tex, first)
		r.ok(r.WriteTexture(tex, resmgr.Region{}, reply, 0))
		r.ok(r.HandOver(tex))
		r.ok(r.WaitIdle())
		return
	}

	tex := r.texture(desc, first)
	shared, err := r.Export(tex)
	r.ok(err)
	file := os.NewFile(shared.Handle, "frame")
	defer file.Close()
	r.ok(r.HandOver(tex))
	r.ok(r.WaitIdle())

	text, err := json.Marshal(shared)
	r.ok(err)
	child := exec.Command(os.Args[0], "-test.run=^TestTwoProcessesShareAnImage$")
	child.Env, child.ExtraFiles = append(os.Environ(), sharedVariable+"="+string(text)), []*os.File{file}
	if out, err := child.CombinedOutput(); err != nil {
		t.Fatalf("the second process: %v\n%s", err, out)
	}
	r.ok(r.TakeOver(tex))
	r.holds(tex, append(reply, first[level0:]...))
}

func TestSharingOnOtherDrivers(t *testing.T) {
	testenv.Heavy(t)
	realdriver.EachSoftware(t, func(t *testing.T) {
		t.Run("TwoProcesses", TestTwoProcessesShareAnImage)
		t.Run("Buffer", TestSharedBufferIsCountedAndOutlivesItsExporter)
		t.Run("Allocator", TestAllocatorSharesMemory)
	})
}

func TestSharedBufferIsCountedAndOutlivesItsExporter(t *testing.T) {
	r := sharingRig(t, resmgr.Options{})
	desc, data := resmgr.BufferDesc{Name: "exported", Size: MiB, Usage: resmgr.Storage, Export: device.OpaqueFD}, noise(1, MiB)
	used := func() uint64 {
		vram, _ := r.Budgets()
		return vram.Used
	}
	before := used()
	b, err := r.NewBuffer(desc, data)
	r.ok(err)
	if got, _ := r.DescribeBuffer(b); got != desc {
		t.Errorf("it is %+v", got)
	}
	shared, err := r.Export(b)
	r.ok(err)
	wantError(t, r.TakeOver(b), resmgr.ErrInvalid, "not handed over")
	r.spy.Fail(func(call string, _ int) error { return map[string]error{"Submit": device.ErrOutOfMemory}[call] })
	wantError(t, r.HandOver(b), device.ErrOutOfMemory)
	r.spy.Fail(nil)
	r.ok(r.HandOver(b))
	wantError(t, r.HandOver(b), resmgr.ErrInvalid, "TakeOver")
	wantError(t, r.WriteBuffer(b, 0, data), resmgr.ErrInvalid, "TakeOver")
	wantError(t, r.ResizeBuffer(b, 1, nil), resmgr.ErrInvalid, "exported")
	exported := used() - before
	r.ok(r.Release(b))
	r.ok(r.WaitIdle())
	if exported < MiB || used() != before {
		t.Errorf("the export was charged %d bytes, and left %d", exported, used()-before)
	}

	desc.Name = "imported"
	b, err = r.ImportBuffer(desc, shared)
	r.ok(err)
	r.close(shared)
	_, err = r.ReadBuffer(b)
	wantError(t, err, resmgr.ErrInvalid, "TakeOver")
	_, err = r.Export(b)
	wantError(t, err, resmgr.ErrInvalid, "imported", "not made with Export")
	r.ok(r.TakeOver(b))
	r.holds(b, data)
	if used()-before != exported {
		t.Errorf("the import is charged %d bytes, and the export was %d", used()-before, exported)
	}
	wantError(t, r.Close(), resmgr.ErrLeaked, "imported", "1.0 MiB")
}

func TestImportEvictsForRoom(t *testing.T) {
	exporter, r := sharingRig(t, resmgr.Options{}), newRig(t, testdev.Vulkan(t), limited(16*MiB))
	desc, data := square("shared", 1024), noise(1, 4*MiB)
	desc.Export = device.OpaqueFD
	tex := exporter.texture(desc, data)
	shared, err := exporter.Export(tex)
	r.ok(err)
	r.ok(exporter.HandOver(tex))
	r.ok(exporter.WaitIdle())
	for i := range uint64(14) {
		_, err := r.NewBuffer(resmgr.BufferDesc{Size: MiB, Evictable: true}, noise(i, MiB))
		r.ok(err)
	}
	r.frame()
	tex, err = r.ImportTexture(desc, shared)
	r.ok(err)
	r.close(shared)
	r.ok(r.TakeOver(tex))
	if r.holds(tex, data); r.Snapshot().Transfers.Evicted == 0 {
		t.Error("nothing was evicted")
	}
}

func TestAFailedImportLeavesNothingBehind(t *testing.T) {
	r := sharingRig(t, limited(16*MiB))
	desc := square("shared", 1536)
	desc.Export = device.OpaqueFD
	good, err := r.Export(r.texture(desc, nil))
	r.ok(err)
	defer r.close(good)
	_, err = r.ImportTexture(desc, good)
	wantError(t, err, resmgr.ErrOverBudget, "shared")

	desc.Width, desc.Height = 64, 64
	_, err = r.ImportTexture(desc, good)
	wantError(t, err, resmgr.ErrInvalid, "as its exporter did")
	good, err = r.Export(r.texture(desc, nil))
	r.ok(err)
	defer r.close(good)
	file, err := os.Open(os.DevNull)
	r.ok(err)
	defer file.Close()
	r.ok(r.WaitIdle())
	before, _ := r.Budgets()
	for word, spoil := range map[string]func(*device.Shared){
		"Type, 0":        func(s *device.Shared) { s.Type = 0 },
		"memory_win32":   func(s *device.Shared) { s.Type = device.OpaqueWin32 },
		"MemoryType":     func(s *device.Shared) { s.MemoryType = -1 },
		"Offset":         func(s *device.Shared) { s.Offset = s.Size },
		"is not that of": func(s *device.Shared) { s.Handle = file.Fd() },
		"EXTERNAL":       func(s *device.Shared) { s.Handle = 1 << 30 },
	} {
		bad := good
		spoil(&bad)
		_, err := r.ImportTexture(desc, bad)
		if after, _ := r.Budgets(); err == nil || !strings.Contains(err.Error(), word) || after.Used != before.Used {
			t.Errorf("%s: got %v, and vram went from %d to %d", word, err, before.Used, after.Used)
		}
	}
	_, err = file.Stat()
	r.ok(err)
}

func TestSharingRefusals(t *testing.T) {
	testdev.Each(t, func(t *testing.T, dev *device.Device) {
		r := newRig(t, dev, resmgr.Options{})
		_, err := r.Export(r.buffer("private", noise(1, 8)))
		wantError(t, err, resmgr.ErrInvalid, "private", "Export")
		_, err = r.NewBuffer(resmgr.BufferDesc{Size: 8, Export: 3}, nil)
		wantError(t, err, resmgr.ErrInvalid, "Export")
		_, err = r.NewBuffer(resmgr.BufferDesc{Size: 8, Export: device.OpaqueWin32}, nil)
		wantError(t, err, errors.ErrUnsupported, "VK_KHR_external_memory_win32")
		desc := square("probe", 4)
		desc.Export = device.OpaqueFD
		if err := r.Supports(desc); (err == nil) != (dev.Info().API == "vulkan") {
			t.Errorf("Supports gives %v", err)
		}
	})
	r := sharingRig(t, resmgr.Options{})
	desc := resmgr.BufferDesc{Size: 8, Export: device.OpaqueFD}
	_, _, err := r.NewAliased(nil, []resmgr.AliasedBuffer{{BufferDesc: desc}})
	wantError(t, err, resmgr.ErrInvalid, "aliased")
	desc.Usage = resmgr.Concurrent
	_, err = r.NewBuffer(desc, nil)
	wantError(t, err, resmgr.ErrInvalid, "Concurrent")
	desc.Evictable = true
	_, err = r.NewBuffer(desc, nil)
	wantError(t, err, resmgr.ErrInvalid, "Evictable")
	pool, err := r.Allocator().NewPool(device.PoolOptions{BlockSize: MiB, Export: device.OpaqueFD})
	r.ok(err)
	_, err = r.NewBuffer(resmgr.BufferDesc{Size: 8, Pool: pool}, nil)
	wantError(t, err, resmgr.ErrInvalid, "Pool", "Export")
	for word, opts := range map[string]device.AllocOptions{
		"Pool":            {Export: device.OpaqueFD, Pool: pool},
		"Movable":         {Export: device.OpaqueFD, Movable: true},
		"again":           {Export: device.OpaqueFD, Import: new(device.Shared)},
		"Buffer or Image": {Import: &device.Shared{Type: device.OpaqueFD, Size: 8, Dedicated: true}},
		"takes 8":         {Import: &device.Shared{Type: device.OpaqueFD, Size: 8, Offset: 4}},
	} {
		_, err = r.Allocator().Alloc(device.Requirements{Size: 8, TypeBits: 1}, opts)
		wantError(t, err, resmgr.ErrInvalid, word)
	}
}

// exportChain returns a VkExportMemoryAllocateInfo for a file descriptor.
func exportChain(t *testing.T) uintptr {
	link := &struct {
		sType       uint32
		next        uintptr
		handleTypes uint32
	}{sType: 1000072002, handleTypes: uint32(device.OpaqueFD)}
	var pinner runtime.Pinner
	pinner.Pin(link)
	t.Cleanup(pinner.Unpin)
	return uintptr(unsafe.Pointer(link))
}

func TestAllocatorSharesMemory(t *testing.T) {
	chain := exportChain(t)
	r := sharingRig(t, resmgr.Options{})
	a, upload := r.Allocator(), device.Placement{Access: device.Upload}
	needs := device.Requirements{Size: 4096, Align: 256, TypeBits: 1<<32 - 1, Linear: true}
	inPool := func(opts device.PoolOptions) device.AllocOptions {
		opts.Placement, opts.BlockSize = upload, MiB
		pool, err := a.NewPool(opts)
		r.ok(err)
		_, err = a.Alloc(needs, device.AllocOptions{Pool: pool}) // so that the next has an offset
		r.ok(err)
		return device.AllocOptions{Pool: pool}
	}
	used := func() uint64 {
		vram, ram := a.Budgets()
		return vram.Used + ram.Used
	}
	for i, opts := range []device.AllocOptions{
		{Placement: upload, Export: device.OpaqueFD},
		{Placement: upload, AllocateNext: chain},
		{Placement: upload, Export: device.OpaqueFD, AllocateNext: chain},
		inPool(device.PoolOptions{Export: device.OpaqueFD}),
		inPool(device.PoolOptions{AllocateNext: chain}),
	} {
		data := noise(uint64(i), int(needs.Size))
		al, err := a.Alloc(needs, opts)
		r.ok(err)
		copy(al.Mapped, data)
		r.ok(a.Flush(al, 0, al.Size))
		shared, err := a.Export(al)
		r.ok(err)
		if pooled := opts.Pool != nil; pooled != (shared.Size == MiB) || pooled != (shared.Offset > 0) || shared.Dedicated {
			t.Errorf("case %d exports %+v", i, shared)
		}

		before := used()
		twin, err := a.Alloc(needs, device.AllocOptions{Placement: upload, Import: &shared})
		r.ok(err)
		r.ok(a.Invalidate(twin, 0, twin.Size))
		if !bytes.Equal(twin.Mapped, data) || twin.Offset != al.Offset || used()-before < shared.Size {
			t.Errorf("case %d: the import lies at %d, is charged %d bytes, or has other content", i, twin.Offset, used()-before)
		}
		if r.ok(a.Free(twin)); used() != before {
			t.Errorf("case %d: the import left %d bytes", i, used()-before)
		}

		b, err := r.ImportBuffer(resmgr.BufferDesc{Size: needs.Size}, shared)
		r.ok(err)
		r.close(shared)
		r.ok(r.TakeOver(b))
		r.holds(b, data)
	}
}

func TestAResourcesChainReachesTheDriver(t *testing.T) {
	chain := exportChain(t)
	r := simRig(t, resmgr.Options{})
	_, err := r.NewBuffer(resmgr.BufferDesc{Size: 8, AllocateNext: chain}, nil)
	r.ok(err)
	desc := square("chained", 4)
	desc.AllocateNext = chain
	r.texture(desc, nil)
	chained := 0
	for _, req := range r.spy.Requests() {
		if req.External != nil && req.External.Next == chain {
			chained++
		}
	}
	if chained != 2 {
		t.Errorf("%d blocks have the chain", chained)
	}
}

func TestSharedResourcesStayOnTheMainQueue(t *testing.T) {
	realdriver.On(t, "discrete", func(t *testing.T) {
		testdev.EachUploading(t, func(t *testing.T, dev *device.Device) {
			r, desc, data := newRig(t, dev, resmgr.Options{}), square("shared", 16), noise(1, 1024)
			desc.Export = device.OpaqueFD
			b, err := r.NewBuffer(resmgr.BufferDesc{Size: 1024, Export: device.OpaqueFD}, data)
			r.ok(err)
			for _, res := range []resmgr.Resource{b, r.texture(desc, data)} {
				r.ok(r.HandOver(res))
				r.ok(r.TakeOver(res))
				r.holds(res, data)
			}
			if n := r.spy.Counts().Uploads; n != 0 {
				t.Errorf("%d uploads went by the transfer queue", n)
			}
		})
	})
}

func TestABindlessImportGetsItsRoomInLaterFrames(t *testing.T) {
	r := sharingRig(t, bindless(12*MiB))
	desc := resmgr.BufferDesc{Name: "theirs", Size: 2 * MiB, Export: device.OpaqueFD}
	b, err := r.NewBuffer(desc, nil)
	r.ok(err)
	shared, err := r.Export(b)
	r.ok(err)
	defer r.close(shared)
	newCrowd(r).getsRoom(1, func() error {
		_, err := r.ImportBuffer(desc, shared)
		return err
	})
}
