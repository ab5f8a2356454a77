package host_test

import (
	"fmt"
	"log"

	"github.com/resmgr/resmgr/host"
)

// A pool of particles lives in a level's arena.
func Example() {
	type particle struct{ position, velocity [4]float32 }

	level, err := host.NewLinear(1<<20, host.Options{Name: "level"})
	if err != nil {
		log.Fatal(err)
	}
	particles, err := host.NewSlotPool(32, 1000, host.Options{Name: "particles", From: level})
	if err != nil {
		log.Fatal(err)
	}
	p, err := host.New[particle](particles)
	if err != nil {
		log.Fatal(err)
	}
	p.position[1], p.velocity[1] = 2, -9.8
	fmt.Println(particles.Stats().Used, "bytes in use")
	fmt.Println(host.Destroy(particles, p))
	fmt.Println(host.Destroy(particles, p))
	fmt.Println(particles.Close(), level.Close())
	// Output:
	// 32 bytes in use
	// <nil>
	// slot-pool allocator "particles": bad free: it is already free, or is not the start of an allocation
	// <nil> <nil>
}
