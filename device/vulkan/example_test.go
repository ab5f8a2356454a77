package vulkan_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/resmgr/resmgr/device/vulkan"
)

func Example() {
	dev, err := vulkan.Open(vulkan.Options{})
	switch {
	case errors.Is(err, vulkan.ErrNoDriver):
		log.Print(err) // package sim needs no driver
	case err != nil:
		log.Fatal(err)
	default:
		defer dev.Close()
		log.Printf("%s, Vulkan %s", dev.Info().Name, dev.Info().Version)
	}
	fmt.Println("ready")
	// Output: ready
}
