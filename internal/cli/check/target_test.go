package check

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

func judgeFolder(t *testing.T, dir string, p budget.Profile) *report.Snapshot {
	t.Helper()
	dev := testdev.Sim(t, sim.Options{Layout: p.Layout, Boundless: true, NoContent: true})
	res, err := Load(dev, []string{dir}, Options{Profiles: []budget.Profile{p}, Progress: func(string, int, int) {}})
	must(t, err)
	s, err := res.Levels[0].Judge(dev, 0)
	must(t, err)
	return s
}

// RADV gives each 128 KiB, though its content has 85.4.
func TestSmallTexturesDoNotFitTheSteamDeck(t *testing.T) {
	const dxgiBC7 = 98
	dir := t.TempDir()
	size, err := pixel.BC7.TextureSize(256, 256, 1, 1, 9)
	must(t, err)
	content := make([]byte, size)
	for i := range 1000 {
		content[0], content[1] = byte(i), byte(i>>8)
		must(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".dds")), fixture.DDS(dxgiBC7, 256, 256, 9, 1, false, content), 0o600))
	}
	p, err := budget.LoadProfile("steam-deck")
	must(t, err)
	p.VRAM.Limit = 100 << 20
	s := judgeFolder(t, dir, p)
	var total uint64
	for _, r := range s.Resources {
		total += r.Bytes
	}
	if s.Fits || total != 1000*128<<10 || s.Budgets[0].Peak < total || s.Sizes.Basis != report.Measured {
		t.Errorf("fits: %t, with %d bytes in %+v; %+v", s.Fits, total, s.Budgets[0], s.Sizes)
	}
}

func TestCheckAndTheLoaderPickOneFormat(t *testing.T) {
	dir := t.TempDir()
	for _, f := range pixel.Formats() {
		if size, _ := f.TextureSize(4, 4, 1, 1, 1); !f.Compressed() && !f.HasDepth() && !formats.Special(f) {
			file := fixture.KTX2(uint32(f), 4, 4, 0, 0, 1, 1, 0, slices.Repeat([]byte{byte(f)}, int(size)))
			must(t, os.WriteFile(filepath.Join(dir, f.String()+".ktx2"), file, 0o600))
		}
	}
	for _, layout := range sim.Layouts() {
		s := judgeFolder(t, dir, budget.Profile{Layout: layout})
		if !s.Fits || len(s.Failed) > 0 || len(s.Files) < 60 {
			t.Fatalf("%s: %d files, %v, %+v", layout, len(s.Files), s.Failed, s.Findings)
		}
		m, err := resmgr.New(testdev.Sim(t, sim.Options{Layout: layout}), resmgr.Options{Report: io.Discard})
		must(t, err)
		for _, f := range s.Files {
			asset, err := loader.Load(m, f.Path, loader.Options{})
			must(t, err)
			desc, err := m.DescribeTexture(asset.Textures[0].Handle)
			must(t, err)
			if desc.Format.String() != f.Format || !desc.Format.Integer() && !m.Filters(desc.Format) {
				t.Errorf("%s: %s is checked as %s and loads as %v; filtered: %t", layout, f.FileFormat, f.Format, desc.Format, m.Filters(desc.Format))
			}
			must(t, asset.Release())
		}
		must(t, m.Close())
	}
}

func TestProfilesHaveTheirFormatsAndConsolesClaimNoDriver(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "a.png"), fixture.PNG(fixture.Noise(8, 8, 1)), 0o600))
	for _, name := range budget.Profiles() {
		p, err := budget.LoadProfile(name)
		must(t, err)
		m, err := resmgr.New(testdev.Sim(t, sim.Options{Layout: p.Layout}), resmgr.Options{Profile: p, Report: io.Discard})
		must(t, err)
		for _, f := range p.Formats {
			if err := m.Supports(resmgr.TextureDesc{Format: f, Width: 64, Height: 64}); f.Compressed() && err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		must(t, m.Close())
		console := slices.Contains([]string{"ps", "xb", "sw"}, name[:2])
		if sizes := judgeFolder(t, dir, p).Sizes; console && (sizes.Basis != report.Unverified || sizes.Driver != "") {
			t.Errorf("%s: %+v", name, sizes)
		}
	}
}
