//go:build draco && linux && cgo

package draco_test

import (
	"fmt"
	"log"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/loader"
	_ "github.com/resmgr/resmgr/loader/draco"
)

func Example() {
	dev, err := sim.Open(sim.Options{})
	if err != nil {
		log.Fatal(err)
	}
	m, err := resmgr.New(dev, resmgr.Options{})
	if err != nil {
		log.Fatal(err)
	}
	scene, err := loader.Load(m, "testdata/sheet.gltf", loader.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(scene.Draws[0].IndexCount/3, "triangles")
	// Output: 128 triangles
}
