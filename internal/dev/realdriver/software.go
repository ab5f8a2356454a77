package realdriver

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// software lists the drivers from Debian that execute what they are given, besides plain lavapipe.
var software = []rig{
	{name: "discrete", env: overLavapipe},
	{name: "noncoherent", env: overLavapipe},
	{name: "swiftshader", env: swiftShader},
}

// mesa26 is not from Debian, so a test runs on it only if `make test-drivers` starts the process there.
var mesa26 = rig{name: "mesa26", env: fromConda}

// mesa26Discrete is the layer in discrete/ over mesa26, whose validation follows work from one queue to another.
var mesa26Discrete = rig{name: "mesa26-discrete", env: func(scratch string) ([]string, error) {
	conda, err := fromConda(scratch)
	if err != nil {
		return nil, err
	}
	layer, err := overLavapipe(scratch)
	return slices.Concat(conda, layer), err
}}

// EachSoftware runs a subtest, as On does, on each driver that executes and is not the system's default.
func EachSoftware(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	drivers := names(software)
	if Current() == mesa26.name || Current() == mesa26Discrete.name {
		drivers = []string{Current()}
	}
	for _, driver := range drivers {
		On(t, driver, test)
	}
}

// overLavapipe selects the layer in discrete/, which takes its memory types from the rig's name.
func overLavapipe(scratch string) ([]string, error) {
	if _, err := mesaManifest("/usr", "lvp"); err != nil {
		return nil, err
	}
	layer, err := library("discrete", "-fvisibility=hidden", "-Wl,-z,nodelete")
	if err != nil {
		return nil, err
	}
	manifest := filepath.Join(scratch, "discrete_icd.json")
	text := fmt.Sprintf(`{"file_format_version": "1.0.0", "ICD": {"api_version": "1.3.0", "library_path": %q}}`, layer)
	return onlyDriver(manifest), os.WriteFile(manifest, []byte(text), 0o644)
}

func swiftShader(string) ([]string, error) {
	const manifest = "/usr/lib/chromium/vk_swiftshader_icd.json"
	if _, err := os.Stat(manifest); err != nil {
		return nil, fmt.Errorf("SwiftShader comes with Debian's chromium: %w", err)
	}
	return onlyDriver(manifest), nil
}

func fromConda(string) ([]string, error) {
	prefix := filepath.Join(testenv.Root(), "build", "mesa26")
	manifest, err := mesaManifest(prefix, "lvp")
	if err != nil {
		return nil, fmt.Errorf("%w; scripts/mesa26.sh installs it", err)
	}
	return slices.Concat(onlyDriver(manifest), []string{
		"LD_LIBRARY_PATH=" + filepath.Join(prefix, "lib"),
		"VK_LAYER_PATH=" + filepath.Join(prefix, "share", "vulkan", "explicit_layer.d"),
	}), nil
}
