package realdriver

import (
	"fmt"
	"os"
	"path/filepath"
)

// A rig is one way to have a Vulkan driver.
type rig struct {
	name string
	// env returns the variables that select the driver. It may put files in scratch.
	env func(scratch string) ([]string, error)
}

// chips are the GPUs whose own drivers run on the stand-in kernel. Each has an entry in kernel/chips.c.
var chips = []rig{
	{"vangogh", onKernel("radeon")}, // the Steam Deck
	{"navi21", onKernel("radeon")},  // Radeon RX 6900 XT
	{"tgl", onKernel("intel")},      // Tiger Lake
	{"skl", onKernel("intel")},      // Skylake
}

// Chips names the GPUs that Each runs a test on.
func Chips() []string { return names(chips) }

func names(rigs []rig) []string {
	var list []string
	for _, r := range rigs {
		list = append(list, r.name)
	}
	return list
}

// onKernel runs one of the system's Mesa drivers on the stand-in kernel.
func onKernel(driver string) func(string) ([]string, error) {
	return func(scratch string) ([]string, error) {
		manifest, err := mesaManifest("/usr", driver)
		if err != nil {
			return nil, err
		}
		kernel, err := library("kernel", "-I/usr/include/libdrm")
		if err != nil {
			return nil, err
		}
		return append(onlyDriver(manifest),
			"LD_PRELOAD="+kernel, countsVariable+"="+scratch, "INTEL_NO_HW=1", "MESA_SHADER_CACHE_DISABLE=true"), nil
	}
}

// mesaManifest finds the file that tells the loader of a Mesa driver. Its name may hold the CPU's.
func mesaManifest(prefix, driver string) (string, error) {
	folder := filepath.Join(prefix, "share", "vulkan", "icd.d")
	for _, suffix := range []string{".x86_64.json", ".aarch64.json", ".json"} {
		path := filepath.Join(folder, driver+"_icd"+suffix)
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s has no driver %q", folder, driver)
}

// onlyDriver hides all other drivers from old and new loaders, and turns off Mesa's layer that looks for GPUs.
func onlyDriver(manifest string) []string {
	return []string{"VK_ICD_FILENAMES=" + manifest, "VK_DRIVER_FILES=" + manifest, "NODEVICE_SELECT=1"}
}
