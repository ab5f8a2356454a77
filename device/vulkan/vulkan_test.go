package vulkan_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

func TestOpenByName(t *testing.T) {
	gpus, err := vulkan.GPUs()
	if err != nil {
		testenv.Missing(t, "a Vulkan driver", err)
	}
	for _, part := range []string{"", strings.ToUpper(gpus[0][1:])} {
		dev, err := vulkan.Open(vulkan.Options{GPU: part})
		if err != nil {
			t.Fatal(err)
		}
		if info := dev.Info(); info.Name != gpus[0] || info.API != "vulkan" || !strings.HasPrefix(info.Version, "1.") || len(info.Heaps) == 0 {
			t.Errorf("%q opened %+v, want %s", part, info, gpus[0])
		}
		if err := errors.Join(dev.Close(), dev.Close()); err != nil {
			t.Error(err)
		}
	}
	_, err = vulkan.Open(vulkan.Options{GPU: "Voodoo"})
	if err == nil || errors.Is(err, vulkan.ErrNoDriver) || !strings.Contains(err.Error(), "Voodoo") || !strings.Contains(err.Error(), gpus[0]) {
		t.Errorf("got %v, want the name asked for and those that there are", err)
	}
}

func TestNoDriver(t *testing.T) {
	testenv.SteersDriver(t)
	absent := filepath.Join(t.TempDir(), "absent.json")
	t.Setenv("VK_ICD_FILENAMES", absent)
	t.Setenv("VK_DRIVER_FILES", absent)
	if dev, err := vulkan.Open(vulkan.Options{}); dev != nil || !errors.Is(err, vulkan.ErrNoDriver) {
		t.Errorf("Open: got %v, %v", dev, err)
	}
	if gpus, err := vulkan.GPUs(); gpus != nil || !errors.Is(err, vulkan.ErrNoDriver) {
		t.Errorf("GPUs: got %v, %v", gpus, err)
	}
}
