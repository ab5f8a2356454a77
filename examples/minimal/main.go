// Minimal puts a texture on the GPU and forgets to release it, so Close reports the line.
package main

import (
	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/pixel"
)

func main() {
	dev, err := vulkan.Open(vulkan.Options{})
	if err != nil {
		panic(err)
	}
	defer dev.Close()

	m, err := resmgr.New(dev, resmgr.Options{})
	if err != nil {
		panic(err)
	}
	defer m.Close()

	desc := resmgr.TextureDesc{Name: "hero", Format: pixel.RGBA8, Width: 512, Height: 512}
	if _, err := m.NewTexture(desc, make([]byte, 512*512*4)); err != nil {
		panic(err)
	}
}
