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

func ExampleAttach() {
	// A renderer has these from its own vkCreateInstance and vkCreateDevice.
	var instance, gpu, device, queue uintptr

	dev, err := vulkan.Attach(vulkan.Handles{
		Instance: instance, PhysicalDevice: gpu, Device: device,
		Queue: queue, QueueFamily: 0,
		APIVersion: 1<<22 | 1<<12,
		Features:   vulkan.Features{TextureCompressionBC: true},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close() // before vkDestroyDevice
}
