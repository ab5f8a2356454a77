package check

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestVerifyFindsOneWrongByte(t *testing.T) {
	dev, err := sim.Open(sim.Options{})
	must(t, err)
	defer dev.Close()
	m, err := resmgr.New(dev, resmgr.Options{Report: io.Discard})
	must(t, err)
	defer m.Close()

	data := bytes.Repeat([]byte{1, 2, 3}, 2*(16+4+1))
	tex, err := m.NewTexture(resmgr.TextureDesc{Format: pixel.R8, Width: 4, Height: 4, Cube: true, Levels: 3}, data)
	must(t, err)
	buf, err := m.NewBuffer(resmgr.BufferDesc{Size: uint64(len(data)), Usage: resmgr.Vertex}, data)
	must(t, err)
	file := bytes.Clone(data)
	file[len(file)-1]++

	var v Verified
	must(t, v.asset(m, &loader.Asset{
		Textures: []loader.Texture{{Name: "t", Handle: tex, Source: bytes.NewReader(file)}},
		Buffers:  []loader.Buffer{{Name: "b", Handle: buf, Size: uint64(len(file)), Source: bytes.NewReader(file)}},
	}))
	want := `texture "t", level 2: the device's 6 bytes differ from the file's 6, first at byte 5
buffer "b": the device's 126 bytes differ from the file's 126, first at byte 125`
	if got := strings.Join(v.Mismatches, "\n"); got != want || v.Levels != 3 || v.Bytes != 252 {
		t.Errorf("got %+v", v)
	}
}

func TestBuiltInProfilesHaveLayoutsThatHoldThem(t *testing.T) {
	for _, name := range budget.Profiles() {
		p, err := budget.LoadProfile(name)
		must(t, err)
		dev, err := sim.Open(sim.Options{Layout: p.Layout})
		must(t, err)
		var vram uint64
		for _, h := range dev.Info().Heaps {
			if h.DeviceLocal {
				vram += h.Size
			}
		}
		// The Switch has the layout of its chip under Android, which keeps more for itself.
		if vram < p.VRAM.Limit && name != "switch" {
			t.Errorf("%s allows %d bytes, and its layout has %d", name, p.VRAM.Limit, vram)
		}
		must(t, dev.Close())
	}
}
