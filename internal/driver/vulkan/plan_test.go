//go:build cgo

package vulkan

import (
	"math/rand/v2"
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

type batch struct {
	name   string
	ops    []driver.Op
	phases int32
}

func batches(n int) []batch {
	staging, big := driver.Object{Handle: 1}, driver.Object{Handle: 2}
	tex := func(i int) driver.Object {
		return driver.Object{Handle: uint64(1 + i), Texture: true, Layout: vk.LayoutShaderRead}
	}
	atlas, mipped := texture(4096, 1), texture(16, 5)
	all := []batch{
		{name: "scattered ranges", phases: 1}, {name: "one range", phases: int32(n)}, {name: "atlas", phases: 1},
		{name: "atlas both ways", phases: 2}, {name: "mipped textures", phases: 5},
		{name: "buffers in one VkBuffer", phases: 1},
	}
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(n) {
		tile := driver.Region{Layers: 1, X: uint32(i % 128 * 8), Y: uint32(i / 128 * 8), Width: 8, Height: 8, Depth: 1}
		either := upload(staging, tex(0), atlas, tile)
		if len(all[3].ops)%2 == 1 {
			either.Kind, either.Src, either.Dst, either.DstOffset = driver.OpDownload, tex(0), big, uint64(i)*256
		}
		for b, ops := range [][]driver.Op{
			{{Kind: driver.OpCopy, Src: staging, Dst: big, DstOffset: uint64(i) * 64, Size: 64}},
			{{Kind: driver.OpCopy, Src: staging, Dst: big, Size: 64}},
			{upload(staging, tex(0), atlas, tile)},
			{either},
			{{Kind: driver.OpInit, Dst: tex(i), Spec: mipped}, upload(staging, tex(i), mipped, mipped.Level(0)), {Kind: driver.OpMips, Dst: tex(i), Spec: mipped}},
			{{Kind: driver.OpCopy, Src: staging, Dst: driver.Object{Handle: big.Handle, Offset: uint64(i) * 64}, Size: 64}},
		} {
			all[b].ops = append(all[b].ops, ops...)
		}
	}
	return all
}

func TestBarriersFollowConflictsNotCounts(t *testing.T) {
	var p plan
	for _, b := range batches(10000) {
		if p.build(b.ops); p.phases != b.phases {
			t.Errorf("%s: %d phases, want %d", b.name, p.phases, b.phases)
		}
	}
}

func TestHazardsAgreeWithComparingAllPairs(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	var h hazards
	for range 100 {
		h.reset()
		for range 1 + rng.IntN(200) {
			var b box
			for i := range b.lo {
				b.lo[i] = rng.Uint64N(uint64(2 + 5*i))
				b.hi[i] = b.lo[i] + 1 + rng.Uint64N(uint64(1+3*i))
			}
			h.add(rng.Int32N(3), b)
		}
		h.index()
		phases, writes := make([]int32, len(h.accesses)), make([]bool, len(h.accesses))
		for i, b := range h.accesses {
			writes[i] = rng.IntN(2) == 0
			for j, o := range h.accesses[:i] {
				overlap := b.target == o.target && (writes[i] || writes[j])
				for k := range b.lo {
					overlap = overlap && max(b.lo[k], o.lo[k]) < min(b.hi[k], o.hi[k])
				}
				if overlap {
					phases[i] = max(phases[i], phases[j]+1)
				}
			}
			if got := h.earliest(int32(i), writes[i]); got != phases[i] {
				t.Fatalf("access %d: phase %d, want %d", i, got, phases[i])
			}
			h.mark(int32(i), writes[i], phases[i])
		}
	}
}

func BenchmarkPlan10k(b *testing.B) {
	for _, c := range batches(10000) {
		b.Run(c.name, func(b *testing.B) {
			var p plan
			p.build(c.ops)
			for b.Loop() {
				p.build(c.ops)
			}
		})
	}
}
