package engine_test

import (
	"strconv"
	"testing"

	"github.com/resmgr/resmgr"
)

// strided is a buffer whose content is noise(seed, size), and whose name is its Align.
type strided struct {
	resmgr.Buffer
	align, seed uint64
	size        int
}

func (r *rig) stridedBuffers(n, size int, desc resmgr.BufferDesc) (all []strided) {
	for i := range n {
		s := strided{align: []uint64{12, 20, 1, 44, 1024}[i%5], seed: uint64(i), size: size + 7*i}
		desc.Name, desc.Align, desc.Size, desc.Usage = strconv.FormatUint(s.align, 10), s.align, uint64(s.size), resmgr.Vertex
		var err error
		s.Buffer, err = r.NewBuffer(desc, noise(s.seed, s.size))
		r.ok(err)
		r.ok(r.Flush())
		all = append(all, s)
	}
	return all
}

// aligned also looks at the place in the block, since a simulated buffer's own offset is always 0.
func (r *rig) aligned(all []strided) {
	r.t.Helper()
	for _, s := range all {
		r.ok(r.BeginFrame())
		native, err := r.UseBuffer(s.Buffer)
		r.ok(err)
		if native.Offset%s.align != 0 || native.Offset%16 != 0 {
			r.t.Errorf("a buffer aligned to %d is at %d", s.align, native.Offset)
		}
		r.ok(r.EndFrame())
		r.holds(s.Buffer, noise(s.seed, s.size))
	}
	for _, row := range r.Snapshot().Resources {
		if align, _ := strconv.ParseUint(row.Name, 10, 64); row.Offset%align != 0 {
			r.t.Errorf("a buffer aligned to %d is at %d in its block", align, row.Offset)
		}
	}
}

func TestAlignSurvivesMoves(t *testing.T) {
	onEach(t, resmgr.Options{BlockSize: 64 * KiB}, func(t *testing.T, r *rig) {
		var kept []strided
		for i, s := range r.stridedBuffers(90, 4*KiB, resmgr.BufferDesc{Movable: true}) {
			if i%3 == 0 {
				kept = append(kept, s)
			} else {
				r.ok(r.Release(s.Buffer))
			}
		}
		r.rest(16 * MiB)
		if r.Snapshot().Transfers.Moved == 0 {
			t.Error("nothing moved")
		}
		r.aligned(kept)
	})
}

func TestAlignSurvivesEvictions(t *testing.T) {
	opts := limited(MiB)
	opts.BlockSize, opts.StagingSize = 128*KiB, 128*KiB
	onEach(t, opts, func(t *testing.T, r *rig) {
		all := r.stridedBuffers(60, 24*KiB, resmgr.BufferDesc{Evictable: true})
		r.aligned(all)
		r.aligned(all[:20])
		if r.Snapshot().Transfers.Evicted == 0 {
			t.Error("nothing was evicted")
		}
	})
}

// So many small buffers would otherwise get slabs, and take the short path.
func TestAlignOfManyPlainBuffers(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		for i := range 1500 {
			desc := resmgr.BufferDesc{Size: 60, Usage: resmgr.Vertex, Align: []uint64{0, 12, 0, 20, 0, 128}[i%6]}
			b, err := r.NewBuffer(desc, nil)
			r.ok(err)
			if native, err := r.UseBuffer(b); err != nil || native.Offset%max(desc.Align, 1) != 0 {
				t.Fatalf("a buffer aligned to %d is at %d: %v", desc.Align, native.Offset, err)
			}
		}
	})
}

func TestAlignOfAliasedBuffers(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	var descs []resmgr.AliasedBuffer
	for _, align := range []uint64{20, 768, 512, 12} {
		descs = append(descs, resmgr.AliasedBuffer{BufferDesc: resmgr.BufferDesc{Size: 100, Usage: resmgr.Addressed, Align: align}})
	}
	_, made, err := r.NewAliased(nil, descs)
	r.ok(err)
	for i, b := range made {
		align := descs[i].Align
		if native, err := r.UseBuffer(b); err != nil || native.Offset%align != 0 || native.Address%(align&-align) != 0 {
			t.Errorf("a buffer aligned to %d is %+v: %v", align, native, err)
		}
	}
}
