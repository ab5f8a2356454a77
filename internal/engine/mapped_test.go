package engine_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

func incoherentRig(t *testing.T) *rig {
	return newRig(t, testdev.Sim(t, sim.Options{Layout: "testdata/incoherent.json", Latency: 2}), resmgr.Options{StagingSize: MiB})
}

func (r *rig) mapped(access device.Access, size uint64, data []byte) (resmgr.Buffer, []byte) {
	r.t.Helper()
	b, err := r.NewBuffer(resmgr.BufferDesc{Name: "mapped", Size: size, Usage: resmgr.Storage, Access: access}, data)
	r.ok(err)
	r.ok(r.Flush())
	mapped, err := r.Mapped(b)
	r.ok(err)
	return b, mapped
}

func TestMappedBufferPassesBytesBothWays(t *testing.T) {
	// The test returns how many of the buffers needed their flushes.
	test := func(t *testing.T, r *rig) (incoherent int) {
		const part, parts = 1024, 4
		for _, access := range []device.Access{device.Upload, device.Readback, device.Dynamic} {
			want := noise(1, parts*part+5)
			b, mapped := r.mapped(access, uint64(len(want)), want)
			if desc, _ := r.DescribeBuffer(b); !bytes.Equal(mapped, want) || desc.Access != access {
				t.Fatalf("access %d: the mapping lacks the data, or the descriptor is %+v", access, desc)
			}
			r.holds(b, want)

			old, want := want, noise(2, len(want))
			coherent := r.MemoryFlags(b)&device.HostCoherent != 0
			if copy(mapped, want); !coherent {
				incoherent++
				r.holds(b, old)
			}
			var flushing sync.WaitGroup
			for i := range uint64(parts) {
				flushing.Go(func() {
					if err := r.FlushMapped(b, 5+i*part, part); err != nil {
						t.Error(err)
					}
				})
				if !coherent { // neighbours share an atom, which the rigs copy
					flushing.Wait()
				}
			}
			flushing.Wait()
			r.holds(b, want)

			written := noise(3, 300)
			r.ok(r.WriteBuffer(b, 700, written))
			r.ok(r.WaitIdle())
			if bytes.Equal(mapped[700:1000], written) != coherent {
				t.Errorf("access %d: before an invalidate, the host sees the GPU's write: %v", access, !coherent)
			}
			r.ok(r.InvalidateMapped(b, 700, 300))
			if copy(want[700:], written); !bytes.Equal(mapped, want) {
				t.Errorf("access %d: the host does not see the GPU's write", access)
			}
			r.ok(r.Release(b))
		}
		return incoherent
	}
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		if on := realdriver.Current(); test(t, r) == 0 && (on == "noncoherent" || on == "discrete") {
			t.Error("all memory was coherent")
		}
	})
	if test(t, incoherentRig(t)) == 0 {
		t.Error("all simulated memory was coherent")
	}
}

func TestMappedBufferIsPendingOnOpenGL(t *testing.T) {
	r := newRig(t, testdev.OpenGL(t), resmgr.Options{})
	b, err := r.NewBuffer(resmgr.BufferDesc{Name: "late", Size: 8, Access: device.Upload}, []byte("abcdefgh"))
	r.ok(err)
	r.ok(r.WriteBuffer(b, 1, []byte("B")))
	_, err = r.Mapped(b)
	wantError(t, err, resmgr.ErrPending, "late", "render thread")
	wantError(t, r.FlushMapped(b, 0, 8), resmgr.ErrPending)

	// What was queued is there as soon as the mapping is, and no upload follows to undo what the host writes.
	ops := r.spy.Counts().Ops
	r.frame()
	mapped, err := r.Mapped(b)
	r.ok(err)
	if mapped[2] = 'C'; r.spy.Counts().Ops != ops {
		t.Error("the GPU was given the content to copy")
	}
	r.holds(b, []byte("aBCdefgh"))
}

func TestMappedBufferNeedsBufferStorage(t *testing.T) {
	const override = "MESA_EXTENSION_OVERRIDE"
	testenv.SteersDriver(t)
	dev := testdev.OpenGL(t)
	if os.Getenv(override) == "" { // Mesa reads it once, so it takes a process
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), override+"=-GL_ARB_buffer_storage", "MESA_GL_VERSION_OVERRIDE=4.1", "LIBGL_ALWAYS_SOFTWARE=1")
		if out, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	_, err := newRig(t, dev, resmgr.Options{}).NewBuffer(resmgr.BufferDesc{Size: 8, Access: device.Upload}, nil)
	wantError(t, err, errors.ErrUnsupported, "ARB_buffer_storage")
}

func TestAFlushOutlastsTheReleaseOfItsBuffer(t *testing.T) {
	r := incoherentRig(t)
	b, _ := r.mapped(device.Readback, 16*MiB, nil)
	var releasing sync.WaitGroup
	r.spy.Fail(func(call string, _ int) error {
		if call == "Flush" {
			releasing.Go(func() { _ = r.Release(b) })
			for _, err := r.State(b); err == nil; _, err = r.State(b) {
				runtime.Gosched()
			}
		}
		return nil
	})
	r.ok(r.FlushMapped(b, 0, 64))
	releasing.Wait()
}

func TestMappedBufferRefusals(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	pool, err := r.Allocator().NewPool(device.PoolOptions{BlockSize: MiB})
	r.ok(err)
	for word, desc := range map[string]resmgr.BufferDesc{
		"Evictable":    {Access: device.Upload, Evictable: true},
		"Immutable":    {Access: device.Upload, Immutable: true},
		"not 4":        {Access: device.Lazy},
		"host-visible": {Access: device.Upload, Pool: pool},
	} {
		desc.Size = 64
		_, err := r.NewBuffer(desc, nil)
		wantError(t, err, resmgr.ErrInvalid, word)
	}
	_, err = r.Mapped(r.buffer("unmapped", noise(1, 64)))
	wantError(t, err, resmgr.ErrInvalid, "unmapped", "Access")
	b, _ := r.mapped(device.Upload, 64, nil)
	wantError(t, r.FlushMapped(b, 1, 1<<64-1), resmgr.ErrInvalid, "outside")
	r.ok(r.Release(b))
	wantError(t, r.InvalidateMapped(b, 0, 1), resmgr.ErrStaleHandle)
}
