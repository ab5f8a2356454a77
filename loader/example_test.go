package loader_test

import (
	"fmt"
	"log"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/loader"
)

// assets stands for an embed.FS, a zip archive or os.DirFS.
var assets = fixture.Triangle()

func Example() {
	dev, err := sim.Open(sim.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	m, err := resmgr.New(dev, resmgr.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer m.Close()

	scene, err := loader.LoadFS(m, assets, "scene.gltf", loader.Options{})
	if err != nil {
		log.Panic(err)
	}

	for _, t := range scene.Textures {
		fmt.Println(t.Name)
	}
	for _, d := range scene.Draws {
		uv := d.Attributes["TEXCOORD_0"]
		_, textured := scene.Materials[d.Material].Slots[loader.BaseColorSlot]
		fmt.Printf("%s: %d indices, UVs at byte %d of every %d, textured %v\n", d.Name, d.IndexCount, uv.Offset, uv.Stride, textured)
	}
	if err := scene.Release(); err != nil {
		log.Panic(err)
	}
	// Output:
	// scene.gltf#my colour.png
	// scene.gltf#images[1] bumps
	// scene.gltf#my colour.png (linear)
	// leaf: 3 indices, UVs at byte 12 of every 20, textured true
}

func ExampleLoader() {
	dev, err := sim.Open(sim.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	m, err := resmgr.New(dev, resmgr.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer m.Close()
	l, err := loader.New(m, assets, loader.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer l.Close()

	// The handle can be drawn with at once, and shows a placeholder until it is ready.
	wall := l.Texture("my colour.png", loader.Request{Urgency: 1})
	if err := wall.Wait(); err != nil {
		log.Panic(err)
	}
	desc, err := m.DescribeTexture(wall.Handle)
	fmt.Println(desc.Width, desc.Height, desc.Format, err, wall.Release())
	// Output: 8 4 R8G8B8A8_SRGB <nil> <nil>
}
