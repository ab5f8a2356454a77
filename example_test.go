package resmgr_test

import (
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/pixel"
)

func Example() {
	dev, err := sim.Open(sim.Options{}) // or vulkan.Open
	if err != nil {
		log.Fatal(err)
	}
	m, err := resmgr.New(dev, resmgr.Options{Report: io.Discard})
	if err != nil {
		log.Fatal(err)
	}

	tex, _ := m.NewTexture(resmgr.TextureDesc{Name: "dot", Format: pixel.RGBA8, Width: 1, Height: 1}, []byte{255, 0, 0, 255})
	corners := []float32{0, 0, 1, 0, 0, 1}
	mesh, _ := m.NewBuffer(resmgr.BufferDesc{Name: "triangle", Size: 24, Usage: resmgr.Vertex}, resmgr.Bytes(corners))

	fmt.Println(m.ReadTexture(tex, 0))
	fmt.Println(m.Release(mesh), errors.Is(m.Release(mesh), resmgr.ErrStaleHandle))
	fmt.Println(errors.Is(m.Close(), resmgr.ErrLeaked), m.Snapshot().Leaks[0].Names, dev.Close())
	// Output:
	// [255 0 0 255] <nil>
	// <nil> true
	// true [dot] <nil>
}

func ExampleManager_NewVirtualTexture() {
	dev, _ := sim.Open(sim.Options{})
	defer dev.Close()
	m, _ := resmgr.New(dev, resmgr.Options{})
	defer m.Close()

	// A gibibyte of texels, which are made only when they are asked for.
	terrain, err := m.NewVirtualTexture(resmgr.VirtualDesc{
		Name: "terrain", Format: pixel.RGBA8, Width: 16384, Height: 16384,
		Read: func(dst []byte, r resmgr.Region) error {
			for i := range dst {
				dst[i] = byte(r.Level)
			}
			return nil
		},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer func() { _ = m.Release(terrain) }()

	// A shader's resmgrVirtual asks in the same way, for what it samples.
	_ = m.Request(terrain, resmgr.Region{X: 4096, Y: 4096, Width: 256, Height: 256})
	fmt.Println(m.WaitResident(terrain))
	fmt.Println(m.Snapshot().Resources[0].Virtual.Levels[0].Resident, "tiles of level 0")
	// Output:
	// <nil>
	// 4 tiles of level 0
}
