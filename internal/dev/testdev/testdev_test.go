package testdev_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver"
)

func TestClosingASpyLeavesTheDeviceOpen(t *testing.T) {
	testdev.Each(t, func(t *testing.T, dev *device.Device) {
		if api := dev.Info().API; api != path.Base(t.Name()) {
			t.Errorf("the API is %q", api)
		}
		second, spy := testdev.Spy(dev)
		if _, err := (*driver.Device)(second).Driver().Submit(nil); err != nil || spy.Counts().Submits != 1 {
			t.Errorf("got %v, %+v", err, spy.Counts())
		}
		if err := second.Close(); err != nil {
			t.Error(err)
		}
		if serial, err := (*driver.Device)(dev).Driver().Submit(nil); serial != 2 || err != nil {
			t.Errorf("got %d, %v", serial, err)
		}
	})
}

// A recorder keeps failures in place of reporting them.
type recorder struct {
	testing.TB
	failures *string
}

func (r recorder) Errorf(format string, args ...any) { *r.failures += fmt.Sprintf(format, args...) }

func TestALeakFailsTheTest(t *testing.T) {
	for name, c := range map[string]struct {
		open func(testing.TB) *device.Device
		want string
	}{
		"sim":    {func(tb testing.TB) *device.Device { return testdev.Sim(tb, sim.Options{}) }, "never freed"},
		"vulkan": {testdev.Vulkan, "Vulkan: "},
		"opengl": {testdev.OpenGL, "never freed"},
	} {
		t.Run(name, func(t *testing.T) {
			if name == "vulkan" && testenv.Wine() {
				t.Skip("Wine drops the messages that name memory")
			}
			var failures string
			t.Cleanup(func() {
				if !t.Skipped() && !strings.Contains(failures, c.want) {
					t.Errorf("the failures are %q, want %q", failures, c.want)
				}
			})
			if _, err := (*driver.Device)(c.open(recorder{t, &failures})).Driver().Allocate(driver.Request{Size: 4096}); err != nil {
				t.Error(err)
			}
		})
	}
}
