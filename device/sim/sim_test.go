package sim_test

import (
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/resmgr/resmgr/device/sim"
)

func Example() {
	dev, err := sim.Open(sim.Options{Layout: "nvidia-rtx2060-bar"})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	for _, heap := range dev.Info().Heaps {
		fmt.Printf("%d MiB, device-local: %v\n", heap.Size>>20, heap.DeviceLocal)
	}
	// Output:
	// 6144 MiB, device-local: true
	// 23813 MiB, device-local: false
	// 246 MiB, device-local: true
}

func TestOpen(t *testing.T) {
	names := sim.Layouts()
	if len(names) != 13 || !slices.IsSorted(names) {
		t.Errorf("the layouts are %v", names)
	}
	for _, name := range append(names, "") {
		dev, err := sim.Open(sim.Options{Layout: name})
		if err != nil {
			t.Fatal(err)
		}
		if in := dev.Info(); in.API != "sim" || name == "" && in.Heaps[0].Size != 8<<30 {
			t.Errorf("%q is %+v", name, in)
		}
		if err := dev.Close(); err != nil {
			t.Error(err)
		}
	}
	if dev, err := sim.Open(sim.Options{Layout: "none"}); dev != nil || err == nil {
		t.Errorf("an unknown layout gave %v, %v", dev, err)
	}
}
