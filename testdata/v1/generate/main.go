// Generate made run.trace and report.json, which every later release must open.
// They are never made again: a new version of a format gets a new folder.
//
//	cd testdata/v1 && go run -trimpath ./generate
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/handles"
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
	profile := must(budget.LoadProfile("profile.toml"))
	dev := must(sim.Open(sim.Options{Layout: profile.Layout}))
	m := must(resmgr.New(dev, resmgr.Options{Profile: profile, TraceFile: "run.trace", ReportFile: "report.json"}))

	icon := resmgr.TextureDesc{Name: "icon", Category: "ui", Format: pixel.RGBA8, Width: 64, Height: 64, Immutable: true}
	first := must(m.NewTexture(icon, make([]byte, 64*64*4)))
	icon.Name = "icon copy"
	must(m.NewTexture(icon, make([]byte, 64*64*4)))
	must(m.Allocator().Alloc(device.Requirements{Size: 4096, TypeBits: 255}, device.AllocOptions{Name: "raw"}))
	swapchain := must(m.TrackBuffer(resmgr.BufferDesc{Name: "swapchain", Size: 1 << 20}))

	level := handles.NewScope("level")
	mesh := must(m.NewBuffer(resmgr.BufferDesc{Name: "mesh", Size: 4, Usage: resmgr.Vertex}, []byte("old!")))
	must(m.RetainBuffer(mesh))
	check(m.ReplaceBuffer(mesh, must(m.NewBuffer(resmgr.BufferDesc{Name: "reloaded", Size: 1024, Usage: resmgr.Vertex}, nil))))
	check(errors.Join(m.WriteBuffer(mesh, 0, []byte("same")), m.WriteBuffer(mesh, 0, []byte("same")), level.Hold(m.Owned(mesh))))
	written := must(m.NewBuffer(resmgr.BufferDesc{Name: "written", Size: 4}, []byte("one!")))
	check(errors.Join(m.WriteBuffer(written, 0, []byte("two!")), m.Release(written)))

	var tiles []resmgr.Texture
	for i := range 12 {
		desc := resmgr.TextureDesc{Name: fmt.Sprint("tile ", i), Category: "terrain", Format: pixel.RGBA8, Width: 512, Height: 512, Levels: 6, Evictable: true}
		size := must(desc.Format.TextureSize(512, 512, 1, 1, 6))
		tiles = append(tiles, must(m.NewTextureFrom(desc, bytes.NewReader(bytes.Repeat([]byte{byte(i)}, int(size))))))
		check(errors.Join(level.Hold(m.Owned(tiles[i])), m.Flush()))
	}
	check(m.Pin(tiles[0]))
	for frame := range 24 {
		check(errors.Join(m.BeginFrame(), m.WaitResident(tiles[frame/2])))
		must(m.UseTexture(tiles[frame/2]))
		must(m.UseTexture(first))
		check(m.EndFrame())
	}
	check(errors.Join(level.End(), m.Release(swapchain)))
	if err := m.Close(); !errors.Is(err, resmgr.ErrLeaked) {
		log.Fatal(err)
	}
	check(dev.Close())
}
