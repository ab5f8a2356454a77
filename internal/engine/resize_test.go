package engine_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
)

func (r *rig) startsWith(b resmgr.Buffer, size int, want []byte) {
	r.t.Helper()
	got, err := r.ReadBuffer(b)
	r.ok(err)
	if len(got) != size || !bytes.HasPrefix(got, want) {
		r.t.Fatalf("it has %d bytes, want %d; or it lacks its data", len(got), size)
	}
}

func TestDataShorterThanTheBuffer(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		data := noise(1, 101)
		for _, desc := range []resmgr.BufferDesc{{}, {Movable: true}, {Immutable: true}, {Evictable: true}, {Access: device.Upload}} {
			desc.Size = 64 * KiB
			for _, short := range [][]byte{data, {}} {
				before := r.Snapshot().Transfers.Uploaded
				b, err := r.NewBuffer(desc, short)
				r.ok(err)
				r.startsWith(b, 64*KiB, short)
				if sent := r.Snapshot().Transfers.Uploaded - before; !desc.Immutable && !desc.Evictable && sent != uint64(len(short)) {
					t.Errorf("%+v: %d bytes were uploaded for %d", desc, sent, len(short))
				}
			}
		}
		if _, err := r.NewBuffer(resmgr.BufferDesc{Size: 1 << 50, Immutable: true}, data); err == nil {
			t.Error("a petabyte was accepted")
		}
	})
}

func TestResizeBuffer(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		for _, desc := range []resmgr.BufferDesc{{}, {Movable: true, Evictable: true, Priority: 3}, {Access: device.Dynamic}} {
			desc.Name, desc.Category, desc.Size, desc.Usage = "vertices", "meshes", 100, resmgr.Vertex
			b, err := r.NewBuffer(desc, nil)
			r.ok(err)
			retained, err := r.RetainBuffer(b)
			r.ok(err)
			for i, size := range []int{5000, 40, 40} {
				r.frame(b)
				data := noise(uint64(i), size-i)
				r.ok(r.ResizeBuffer(b, uint64(size), data))
				r.ok(r.BeginFrame())
				if _, changed := r.Changed(); !slices.Contains(changed, b) {
					t.Errorf("Changed lists %v", changed)
				}
				r.ok(r.EndFrame())
				r.startsWith(retained, size, data)
				desc.Size = uint64(size)
				if got, _ := r.DescribeBuffer(b); got != desc {
					t.Errorf("it is %+v, want %+v", got, desc)
				}
			}
			r.ok(r.Release(b))
			r.ok(r.Release(retained))
		}
		r.ok(r.Close())
	})
}

func TestAResizeThatFailsChangesNothing(t *testing.T) {
	r := simRig(t, limited(16*MiB))
	pool, err := r.Allocator().NewPool(device.PoolOptions{Name: "small", BlockSize: MiB, MaxBlocks: 1})
	r.ok(err)
	data := noise(1, 100)
	for _, c := range []struct {
		desc resmgr.BufferDesc
		size uint64
		want error
		word string
	}{
		{resmgr.BufferDesc{}, 32 * MiB, resmgr.ErrOverBudget, "vram"},
		{resmgr.BufferDesc{}, 0, resmgr.ErrInvalid, "0 bytes"},
		{resmgr.BufferDesc{Immutable: true}, 200, resmgr.ErrInvalid, "Immutable"},
		{resmgr.BufferDesc{Pool: pool}, 2 * MiB, device.ErrOutOfMemory, "small"},
	} {
		c.desc.Name, c.desc.Size = "kept", 100
		b, err := r.NewBuffer(c.desc, data)
		r.ok(err)
		wantError(t, r.ResizeBuffer(b, c.size, nil), c.want, "kept", c.word)
		r.holds(b, data)
		r.ok(r.Release(b))
		wantError(t, r.ResizeBuffer(b, 1, nil), resmgr.ErrStaleHandle)
	}
	r.ok(r.Close())
}
