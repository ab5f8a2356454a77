package replay_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/cli/replay"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/pixel"
)

func TestFormatsThatTheTargetLacksAreRejected(t *testing.T) {
	data := record(t, vram(0), func(g game) {
		must(g.NewTexture(resmgr.TextureDesc{Name: "depth", Format: pixel.D24S8, Width: 64, Height: 64, Usage: resmgr.RenderTarget}, nil))
		must(g.NewTexture(resmgr.TextureDesc{Name: "photo", Format: pixel.RGB8, Width: 64, Height: 64}, nil))
		g.frame()
	})
	// The console borrows the Deck's layout, but not what its driver lacks.
	for name, want := range map[string][]string{"steam-deck": {"depth", "photo"}, "xbox-one": nil} {
		p := must(budget.LoadProfile(name))
		r := must(replay.Play(bytes.NewReader(data), testdev.Sim(t, sim.Options{Layout: p.Layout, Boundless: true}), p))
		var got []string
		for _, x := range r.Rejected {
			if strings.Contains(x.Reason, "does not have the format") {
				got = append(got, x.Name)
			}
		}
		if r.Fits != (want == nil) || !slices.Equal(got, want) {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestOnlyWhatCannotBeEvictedCountsTowardsTheMargin(t *testing.T) {
	fixed := record(t, vram(0), func(g game) {
		g.buffer("world", 50*MiB)
		g.frame()
	})
	streamed := record(t, vram(0), func(g game) {
		for _, tile := range g.tiles(20) {
			g.frame(tile)
		}
	})
	for _, c := range []struct {
		data   []byte
		limit  uint64
		within bool
	}{{fixed, 64 * MiB, true}, {fixed, 256 * MiB, false}, {streamed, 64 * MiB, false}} {
		r := play(t, c.data, vram(c.limit))
		var out strings.Builder
		check(r.WriteText(&out))
		if !r.Fits || slices.Contains(r.Sizes.WithinMargin, "vram") != c.within || strings.Contains(out.String(), "within the margin") != c.within {
			t.Errorf("under %d: %+v\n%s", c.limit, r.Sizes, &out)
		}
	}
}

func TestFurtherUsagesAndFormatsReplay(t *testing.T) {
	const blocksAsTexels, extendedUsage = 0x80, 0x100
	data := record(t, vram(0), func(g game) {
		for _, desc := range []resmgr.TextureDesc{
			{Format: pixel.RGBA8, Usage: resmgr.RenderTarget | resmgr.Transient | resmgr.InputAttachment},
			{Format: pixel.RGBA8, ViewFormats: [3]pixel.Format{pixel.RGBA8SRGB}},
			{Format: pixel.BC1, Usage: resmgr.Storage, ViewFormats: [3]pixel.Format{pixel.RG32UI}, VulkanFlags: blocksAsTexels | extendedUsage},
			{Format: pixel.NV12},
			{Format: pixel.S8, Usage: resmgr.RenderTarget},
			{Format: pixel.R64UI, Usage: resmgr.Storage},
		} {
			desc.Width, desc.Height = 2048, 2048
			must(g.NewTexture(desc, nil))
		}
		must(g.NewBuffer(resmgr.BufferDesc{Size: 4 * MiB, Usage: resmgr.AccelerationStructure | resmgr.ShaderTable}, nil))
		must(g.NewBuffer(resmgr.BufferDesc{Size: 4 * MiB, Usage: resmgr.Vertex | resmgr.BuildInput, Align: 20}, nil))
		g.frame()
	})
	if r := play(t, data, vram(0)); !r.Fits || len(r.Rejected) > 0 {
		t.Errorf("%+v", r)
	}
	// Their content is 84 MiB.
	if r := play(t, data, vram(80*MiB)); r.Fits {
		t.Errorf("%+v", r)
	}
}
