// Generate made run.trace and report.json, which every later release must open.
// They are never made again: a new version of a format gets a new folder.
//
//	cd testdata/v2 && go run -trimpath ./generate
package main

import (
	"errors"
	"log"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/pixel"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func main() {
	m := must(resmgr.New(must(sim.Open(sim.Options{})), resmgr.Options{AtlasSize: 1 << 20, TraceFile: "run.trace", ReportFile: "report.json"}))
	must(m.NewBuffer(resmgr.BufferDesc{Name: "mapped", Size: 960, Align: 48, VulkanUsage: 0x800, Access: device.Readback}, nil))
	must(m.NewTexture(resmgr.TextureDesc{Name: "viewed", Format: pixel.RGBA8, Width: 64, Height: 64, ViewFormats: [3]pixel.Format{pixel.R32UI}}, nil))

	desc := resmgr.VirtualDesc{Name: "sparse", Format: pixel.RGBA8, Width: 1024, Height: 1024, Read: func([]byte, resmgr.Region) error { return nil }}
	sparse := must(m.NewVirtualTexture(desc))
	desc.Name, desc.Layers, desc.Atlas, desc.Repeat = "slotted", 2, true, true
	slotted := must(m.NewVirtualTexture(desc))
	for frame := range 3 {
		check(m.BeginFrame())
		for layer, t := range []resmgr.Texture{sparse, slotted} {
			check(m.Request(t, resmgr.Region{X: 256 * frame, Y: 128, Width: 256, Height: 256, Layer: layer, Layers: 1}))
			check(m.WaitResident(t))
		}
		check(m.EndFrame())
	}
	if err := m.Close(); !errors.Is(err, resmgr.ErrLeaked) {
		log.Fatal("all four were to be alive at the end: ", err)
	}
}
