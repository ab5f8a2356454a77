package sim

import (
	"cmp"
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
)

func TestConformance(t *testing.T) {
	names := append([]string{""}, Layouts()...)
	if testing.Short() {
		names = names[:4] // one for each latency
	}
	for i, name := range names {
		t.Run(cmp.Or(name, "default"), func(t *testing.T) {
			t.Parallel()
			drivertest.Run(t, func(t *testing.T) driver.Driver {
				d, err := Open(Options{Layout: name, Latency: i % 4})
				if err != nil {
					t.Fatal(err)
				}
				return d
			})
		})
	}
}
