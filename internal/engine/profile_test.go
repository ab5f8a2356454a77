package engine_test

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

func (r *rig) budget(name string) report.Budget {
	budgets := r.Snapshot().Budgets
	return budgets[slices.IndexFunc(budgets, func(b report.Budget) bool { return b.Name == name })]
}

func TestCategoriesEvictFailOrWarn(t *testing.T) {
	opts := limited(64 * MiB)
	opts.Profile.Categories = []budget.Category{
		{Name: "terrain", Percent: 5},
		{Name: "ui", Budget: budget.Budget{Limit: MiB, AtLimit: budget.Fail}},
		{Name: "debug", Budget: budget.Budget{Limit: MiB, AtLimit: budget.Warn}},
	}
	r := simRig(t, opts)
	in := func(category string) resmgr.TextureDesc {
		desc := evictable(category+" tile", 256)
		desc.Category = category
		return desc
	}
	free, terrain := r.tiles(20, in("")), r.tiles(30, in("terrain"))
	r.sharp(terrain[20:27]...)
	mesh, err := r.NewBuffer(resmgr.BufferDesc{Category: "terrain", Size: 2 * MiB}, nil)
	r.ok(errors.Join(err, r.use(mesh)))
	r.settled(terrain...)
	r.is(free[0].Texture, resmgr.Ready)

	r.tiles(2, in("ui"))
	_, err = r.NewTexture(in("ui"), nil)
	wantError(t, err, resmgr.ErrOverBudget, `budget "ui"`, `largest holders: "ui tile"`)
	_, err = r.Allocator().Alloc(device.Requirements{Size: MiB, TypeBits: math.MaxUint32}, device.AllocOptions{Category: "ui"})
	wantError(t, err, resmgr.ErrOverBudget, `budget "ui"`)
	if !r.Snapshot().Fits {
		t.Errorf("%+v", r.Snapshot().Budgets)
	}
	r.tiles(4, in("debug"))
	var sum uint64
	for _, res := range r.Snapshot().Resources {
		if res.Category == "terrain" {
			sum += res.Bytes
		}
	}
	if b := r.budget("terrain"); r.Snapshot().Fits || b.Used != sum || b.Limit != 64*MiB/20 || r.budget("debug").Used < 4*340*KiB {
		t.Errorf("%+v; the rows sum to %d", r.Snapshot().Budgets, sum)
	}
}

func TestAFailedCreateRefundsItsCategory(t *testing.T) {
	opts := limited(64 * MiB)
	opts.Profile.Categories = []budget.Category{{Name: "ui", Budget: budget.Budget{Limit: MiB, AtLimit: budget.Fail}}}
	r := simRig(t, opts)
	desc := resmgr.BufferDesc{Category: "ui", Size: MiB}
	_, err := r.NewBufferFrom(desc, strings.NewReader("short"))
	wantError(t, err, io.ErrUnexpectedEOF)
	if used := r.budget("ui").Used; used != 0 {
		t.Errorf("%d bytes are still charged", used)
	}
	_, err = r.NewBuffer(desc, nil)
	r.ok(err)
}

func TestUnifiedMemoryIsOnePool(t *testing.T) {
	testenv.Heavy(t)
	profile := budget.Profile{Name: "console", Unified: 24 * MiB, Reserved: []budget.Reservation{{Name: "engine", Bytes: 8 * MiB, RAM: true}}}
	r := newRig(t, testdev.Sim(t, sim.Options{Layout: "apple-m1", Latency: 2}), resmgr.Options{Profile: profile, SpillDir: t.TempDir()})
	_, err := r.NewBuffer(resmgr.BufferDesc{Size: 17 * MiB}, nil)
	wantError(t, err, resmgr.ErrOverBudget, `budget "unified"`)
	var tiles []tile
	for range 80 {
		tiles = append(tiles, r.tiles(2, evictable("tile", 256))...)
		r.ok(r.Flush())
	}
	for at := 0; at < 160; at += 20 {
		r.sharp(tiles[at:][:20]...)
	}
	r.holds(tiles[1].Texture, tiles[1].pixels)
	if s := r.Snapshot(); !s.Fits || s.Reserved[0].Bytes != 8*MiB || r.spy.Counts().PeakDeviceBytes > 16*MiB {
		t.Errorf("%+v, %+v", s.Budgets, r.spy.Counts())
	}
}

func TestSwappingTheProfile(t *testing.T) {
	testenv.Heavy(t)
	onEach(t, limited(32*MiB), func(t *testing.T, r *rig) {
		r.limit = 32 * MiB
		tiles := r.tiles(300, evictable("tile", 128))
		r.sharp(tiles...)
		wantError(t, r.SetProfile(budget.Profile{VRAM: budget.Budget{Limit: MiB}, Categories: []budget.Category{{Name: "x", Percent: 200}}}), resmgr.ErrInvalid)
		r.ok(r.SetProfile(limited(8 * MiB).Profile))
		r.sharp(tiles[:40]...)
		if s := r.Snapshot(); !s.Fits || r.spy.Counts().DeviceBytes > 8*MiB {
			t.Errorf("%+v, %+v", s.Budgets, r.spy.Counts())
		}
		r.ok(r.SetProfile(limited(32 * MiB).Profile))
		r.sharp(tiles...)
		r.holds(tiles[299].Texture, tiles[299].pixels)
	})
}

func TestAutoFollowsTheDriver(t *testing.T) {
	testenv.Heavy(t)
	r := simRig(t, resmgr.Options{Profile: budget.Profile{FollowDriver: true, VRAM: budget.Budget{Limit: 64 * MiB}}})
	r.limit = 64 * MiB
	tiles := r.tiles(120, evictable("tile", 256))
	run := func(driverBudget, others uint64, frames int) uint64 {
		r.spy.SetBudgets([]driver.HeapBudget{{Budget: driverBudget, Usage: others}})
		for range frames {
			r.draw(tiles[:10]...)
		}
		return r.budget("vram").Limit
	}
	if limit := run(100*MiB, 80*MiB, 150); limit > 20*MiB || limit < 18*MiB || r.spy.Counts().DeviceBytes > limit {
		t.Errorf("limit %d, %+v", limit, r.spy.Counts())
	}
	if limit := run(100*MiB, 0, 30); limit > 30*MiB {
		t.Errorf("it jumped to %d", limit)
	}
	if limit := run(math.MaxUint64, 0, 900); limit < 62*MiB || limit > 64*MiB {
		t.Errorf("it rose to %d", limit)
	}
}

func TestEnvironmentOutranksTheProgram(t *testing.T) {
	t.Setenv("RESMGR_PROFILE", "switch")
	r := simRig(t, limited(MiB))
	if r.ok(r.SetProfile(budget.Profile{})); r.Snapshot().Profile != "switch" {
		t.Errorf("the profile is %q", r.Snapshot().Profile)
	}
	t.Setenv("RESMGR_PROFILE", "swich")
	if _, err := resmgr.New(testdev.Sim(t, sim.Options{}), resmgr.Options{}); err == nil {
		t.Error("an unknown name was accepted")
	}
}

func TestProfileRulesOutSizesAndFormats(t *testing.T) {
	profile := budget.Profile{Name: "phone", MaxTextureSize: 64, Formats: []pixel.Format{pixel.RGBA8}}
	r, bc := simRig(t, resmgr.Options{Profile: profile}), resmgr.TextureDesc{Format: pixel.BC7, Width: 4, Height: 4}
	_, err := r.NewTexture(square("large", 65), nil)
	wantError(t, err, errors.ErrUnsupported, "65", `"phone"`)
	wantError(t, r.Supports(bc), errors.ErrUnsupported, "BC7")
	profile.VRAM.AtLimit = budget.Warn
	r.ok(r.SetProfile(profile))
	r.texture(bc, nil)
	if s := r.Snapshot(); s.Fits || len(s.Findings) != 1 || s.Findings[0].Kind != report.Unsupported {
		t.Errorf("%+v", s.Findings)
	}
}

func TestWastedTransfersAreFound(t *testing.T) {
	r := simRig(t, resmgr.Options{AlwaysStage: true})
	same, changing := r.buffer("same", noise(1, 64)), r.buffer("changing", noise(2, 64))
	for i := range uint64(5) {
		r.ok(errors.Join(r.WriteBuffer(same, 0, noise(3, 64)), r.WriteBuffer(changing, 0, noise(4+i, 64))))
		again := r.buffer("again", noise(20, 32))
		r.frame(again)
		r.ok(r.Release(again))
	}
	r.tiles(2, evictable("kept", 64))
	var got []string
	for _, d := range r.Snapshot().Duplicates {
		got = append(got, string(d.Kind)+" "+d.Names[0]+" "+string(rune('0'+d.Copies)))
	}
	if want := []string{"ram+vram kept 2", "reupload same 5", "reupload again 5"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if s := r.Snapshot(); s.Resources[len(s.Resources)-1].Uploaded != 6*64 || s.Transfers.LastFrame != 160 || s.Transfers.Redundant != 4*64 {
		t.Errorf("%+v, %+v", s.Resources, s.Transfers)
	}
}
