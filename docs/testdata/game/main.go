// Game is the manual's ./game: it draws a texture for a few frames, on the simulator.
package main

import (
	"log"
	"os"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/pixel"
)

func main() {
	dev, err := sim.Open(sim.Options{})
	check(err)
	m, err := resmgr.New(dev, resmgr.Options{})
	check(err)
	if socket := os.Getenv("RESMGR_SOCKET"); socket != "" {
		_, err := os.Stat(socket)
		check(err)
	}
	hero, err := m.NewTexture(resmgr.TextureDesc{Name: "hero", Format: pixel.RGBA8, Width: 64, Height: 64}, make([]byte, 64*64*4))
	check(err)
	for range 5 {
		check(m.BeginFrame())
		_, err := m.UseTexture(hero)
		check(err)
		check(m.EndFrame())
	}
	check(m.Release(hero))
	check(m.Close())
	check(dev.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
