package interpose

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/interpose/account"
	"github.com/resmgr/resmgr/internal/interpose/native"
)

const (
	// The layer is implicit: of one in VK_INSTANCE_LAYERS the loader warns, through the program's own debug messenger.
	manifestName       = "vulkan/implicit_layer.d/resmgr.json"
	layerName          = "VK_LAYER_RESMGR_run"
	enforceVariable    = "RESMGR_RUN_ENFORCE"
	thumbnailsVariable = "RESMGR_RUN_THUMBNAILS"
	manifest           = `{"file_format_version": "1.1.2", "layer": {
	"name": "` + layerName + `", "type": "GLOBAL", "library_path": %s, "api_version": "1.4.0", "implementation_version": "1",
	"description": "Watches GPU memory for resmgr run", "disable_environment": {"RESMGR_RUN_NO_LAYER": "1"},
	"device_extensions": [{"name": "VK_EXT_memory_budget", "spec_version": "1"}],
	"functions": {"vkNegotiateLoaderLayerInterfaceVersion": "resmgrNegotiateLayer"}}}
`
)

// variables is an environment.
type variables []string

func (v variables) get(name string) string {
	for _, entry := range slices.Backward(v) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// set removes a variable whose value is empty.
func (v *variables) set(name, value string) {
	if *v = slices.DeleteFunc(*v, func(entry string) bool { return strings.HasPrefix(entry, name+"=") }); value != "" {
		*v = append(*v, name+"="+value)
	}
}

// prepend puts an item first in a list with colons, in place of that of an outer run.
func (v *variables) prepend(name, item string) {
	others := slices.DeleteFunc(strings.Split(v.get(name), ":"), func(s string) bool {
		return s == "" || s == item || strings.HasPrefix(filepath.Base(s), native.Prefix)
	})
	v.set(name, strings.Join(append([]string{item}, others...), ":"))
}

// environment returns the child's, and writes the layer's manifest to the run's folder. What the user has set stays in force.
func environment(opt *Options, folder string, books *account.Books) ([]string, error) {
	env := variables(slices.Clone(opt.Env))
	library := opt.Library
	if strings.ContainsAny(library, ": $") { // LD_PRELOAD has no way to quote these
		library = filepath.Join(folder, filepath.Base(library))
		if err := os.Symlink(opt.Library, library); err != nil {
			return nil, err
		}
	}
	if strings.ContainsAny(library, ": $") || strings.Contains(folder, ":") {
		return nil, fmt.Errorf("the loaders cannot take a path with a colon, a space or a dollar sign, as %q has: set XDG_RUNTIME_DIR to a plainer one", folder)
	}
	quoted, _ := json.Marshal(library) // a string cannot fail
	path := filepath.Join(folder, manifestName)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, fmt.Appendf(nil, manifest, quoted), 0o644)); err != nil {
		return nil, fmt.Errorf("writing the layer's manifest: %w", err)
	}

	env.set(folderVariable, folder)
	env.set("XDG_CONFIG_DIRS", folder+":"+cmp.Or(env.get("XDG_CONFIG_DIRS"), "/etc/xdg"))
	if env.get("VK_IMPLICIT_LAYER_PATH") != "" { // the loader then looks nowhere else
		env.prepend("VK_IMPLICIT_LAYER_PATH", filepath.Dir(path))
	}
	if env.get("VK_LOADER_LAYERS_DISABLE") != "" { // it is meant for overlays
		env.set("VK_LOADER_LAYERS_ENABLE", strings.TrimSuffix(layerName+","+env.get("VK_LOADER_LAYERS_ENABLE"), ","))
	}
	if !opt.NoPreload {
		env.prepend("LD_PRELOAD", library)
		// The address sanitizer's runtime refuses to start unless it is loaded first.
		env.prepend("ASAN_OPTIONS", "verify_asan_link_order=0")
	}
	if env.set(thumbnailsVariable, ""); opt.Thumbnails {
		env.set(thumbnailsVariable, "1")
	}
	if env.set(enforceVariable, ""); opt.Enforce {
		vram, vramReserved, ram, ramReserved := books.Limits()
		env.set(enforceVariable, fmt.Sprint(vram, vramReserved, ram, ramReserved))
	}
	return env, nil
}
