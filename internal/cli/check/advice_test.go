package check

import (
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

func simulator(t *testing.T) *device.Device {
	dev, err := sim.Open(sim.Options{NoContent: true})
	must(t, err)
	t.Cleanup(func() { must(t, dev.Close()) })
	return dev
}

// world takes 15.2 MiB, of which "t1" repeats the 5.3 MiB of "t0".
func world() (items []item) {
	for i, side := range []int{1024, 1024, 512, 512, 512, 256, 128} {
		items = append(items, item{TextureDesc: resmgr.TextureDesc{
			Name: fmt.Sprint("t", i), Category: "world", Format: pixel.RGBA8SRGB,
			Width: side, Height: side, Depth: 1, Layers: 1, Levels: pixel.MaxLevels(side, side, 1),
		}})
	}
	items[4].Category = "ui"
	items[1].repeats = "t0"
	return items
}

// ship makes the level as a program would, with content, after changes, and under limits that refuse.
func ship(t *testing.T, items []item, p budget.Profile, changes []report.Change) error {
	m, err := resmgr.New(simulator(t), resmgr.Options{Profile: p, Report: io.Discard})
	must(t, err)
	defer m.Close()
	for _, it := range items {
		if i := slices.IndexFunc(changes, func(c report.Change) bool { return c.Name == it.Name }); i >= 0 {
			c := changes[i]
			if c.SameAs != "" {
				continue
			}
			if c.Format != "" {
				it.Format, err = pixel.ParseFormat(c.Format)
				must(t, err)
			}
			it.Width, it.Height, it.Levels = c.Width, c.Height, it.Levels-c.DropLevels
		}
		if _, err := m.NewTexture(it.TextureDesc, make([]byte, it.size())); err != nil {
			return err
		}
		must(t, m.Flush())
	}
	return nil
}

func TestAdviceMakesItFit(t *testing.T) {
	vram := func(kib uint64) budget.Budget { return budget.Budget{Limit: kib << 10} }
	for name, c := range map[string]struct {
		profile budget.Profile
		want    string // each advice as kind:changes:fits
	}{
		"a little over": {budget.Profile{VRAM: vram(13 << 10)}, "[share:1:true compress:1:true drop-mips:1:true]"},
		"far over":      {budget.Profile{VRAM: vram(2 << 10)}, "[share:1:false compress:7:false drop-mips:5:true]"},
		"only together": {budget.Profile{VRAM: vram(100)}, "[share:1:false compress:7:false drop-mips:7:false combined:7:true]"},
		"a category":    {budget.Profile{Categories: []budget.Category{{Name: "ui", Budget: vram(512)}}}, "[compress:1:true drop-mips:1:true]"},
		"ASTC only":     {budget.Profile{VRAM: vram(13 << 10), Formats: []pixel.Format{pixel.RGBA8SRGB, pixel.ASTC4x4SRGB}}, "[share:1:true compress:1:true drop-mips:1:true]"},
		"no blocks":     {budget.Profile{VRAM: vram(13 << 10), Formats: []pixel.Format{pixel.RGBA8SRGB}}, "[share:1:true drop-mips:1:true]"},
		"too large":     {budget.Profile{MaxTextureSize: 512}, "[drop-mips:2:true]"},
		"wrong format":  {budget.Profile{Formats: []pixel.Format{pixel.ETC2RGBA8SRGB}}, "[compress:7:true]"},
	} {
		t.Run(name, func(t *testing.T) {
			items := world()
			s, err := judge(simulator(t), c.profile, items)
			must(t, err)
			if s.Fits || ship(t, items, c.profile, nil) == nil {
				t.Fatal("it fits as it is")
			}
			var got []string
			for _, a := range s.Advice {
				got = append(got, fmt.Sprintf("%s:%d:%v", a.Kind, len(a.Changes), a.Fits))
				if err := ship(t, items, c.profile, a.Changes); a.Fits != (err == nil) || a.Saves == 0 {
					t.Errorf("%v; but made so: %v", a, err)
				}
			}
			if fmt.Sprint(got) != c.want {
				t.Errorf("got %v, want %s", got, c.want)
			}
		})
	}
}
