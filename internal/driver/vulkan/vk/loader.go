package vk

/*
#cgo linux LDFLAGS: -ldl
#include <stdio.h>
#include "table.h"

// The reason for a failure is per thread, so it is fetched in the same call.
#ifdef _WIN32
#include <windows.h>
static uintptr_t open_loader(const char *name, char *why, size_t n) {
	HMODULE lib = LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
	uintptr_t entry = lib ? (uintptr_t)GetProcAddress(lib, "vkGetInstanceProcAddr") : 0;
	if (!entry) snprintf(why, n, "%s: Windows error %lu", name, GetLastError());
	if (!entry && lib) FreeLibrary(lib);
	return entry;
}
#else
#include <dlfcn.h>
static uintptr_t open_loader(const char *name, char *why, size_t n) {
	void *lib = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	uintptr_t entry = lib ? (uintptr_t)dlsym(lib, "vkGetInstanceProcAddr") : 0;
	if (!entry) snprintf(why, n, "%s", dlerror());
	if (!entry && lib) dlclose(lib);
	return entry;
}
#endif

static void *loader_address(uintptr_t loader) { return (void *)loader; }

static uint32_t loader_version(uintptr_t loader) {
	uint32_t version = 1 << 22;
	PFN_vkEnumerateInstanceVersion ask = LOOK_UP(loader, 0, vkEnumerateInstanceVersion);
	if (ask) ask(&version);
	return version;
}

static VkResult loader_layers(uintptr_t loader, uint32_t *n, VkLayerProperties *out) {
	return LOOK_UP(loader, 0, vkEnumerateInstanceLayerProperties)(n, out);
}

static VkResult loader_extensions(uintptr_t loader, const char *layer, uint32_t *n, VkExtensionProperties *out) {
	return LOOK_UP(loader, 0, vkEnumerateInstanceExtensionProperties)(*layer ? layer : NULL, n, out);
}
*/
import "C"

import (
	"errors"
	"runtime"
	"unsafe"
)

// Loader is the address of a vkGetInstanceProcAddr.
type Loader uintptr

// LibraryNames returns where this system's Vulkan loader may be, in order of preference.
func LibraryNames() []string {
	switch runtime.GOOS {
	case "windows":
		return []string{"vulkan-1.dll"}
	case "darwin", "ios":
		return []string{
			"libvulkan.1.dylib", "libvulkan.dylib", "/usr/local/lib/libvulkan.1.dylib", "/opt/homebrew/lib/libvulkan.1.dylib",
			"libMoltenVK.dylib", "/usr/local/lib/libMoltenVK.dylib", "/opt/homebrew/lib/libMoltenVK.dylib",
			"vulkan.framework/vulkan", "MoltenVK.framework/MoltenVK",
		}
	default:
		return []string{"libvulkan.so.1", "libvulkan.so"}
	}
}

// Load opens the first of the libraries that it can, or says why the very first
// failed. The library stays loaded, since drivers leave threads and exit handlers behind.
func Load(names ...string) (Loader, error) {
	var first error
	for _, name := range names {
		var why [512]C.char
		cname := C.CString(name)
		entry := C.open_loader(cname, &why[0], C.size_t(len(why)))
		C.free(unsafe.Pointer(cname))
		if entry != 0 {
			return Loader(entry), nil
		}
		if first == nil {
			first = errors.New(C.GoString(&why[0]))
		}
	}
	return 0, first
}

// Pointer returns the address as other bindings take it.
func (l Loader) Pointer() unsafe.Pointer { return C.loader_address(C.uintptr_t(l)) }

// Version returns the highest version that an instance can have.
func (l Loader) Version() uint32 { return uint32(C.loader_version(C.uintptr_t(l))) }

// Layers lists the installed layers, each with the version of Vulkan that it was written for.
func (l Loader) Layers() (map[string]uint32, error) {
	list, err := enumerate(func(n *C.uint32_t, out *C.VkLayerProperties) C.VkResult {
		return C.loader_layers(C.uintptr_t(l), n, out)
	})
	versions := map[string]uint32{}
	for i := range list {
		name := C.GoString(&list[i].layerName[0])
		if _, shadowed := versions[name]; !shadowed {
			versions[name] = uint32(list[i].specVersion)
		}
	}
	return versions, err
}

// Extensions lists the instance extensions of a layer, or for "" those of the loader and drivers.
func (l Loader) Extensions(layer string) ([]string, error) {
	clayer := C.CString(layer)
	defer C.free(unsafe.Pointer(clayer))
	return extensionNames(func(n *C.uint32_t, out *C.VkExtensionProperties) C.VkResult {
		return C.loader_extensions(C.uintptr_t(l), clayer, n, out)
	})
}

func extensionNames(call func(*C.uint32_t, *C.VkExtensionProperties) C.VkResult) ([]string, error) {
	list, err := enumerate(call)
	names := make([]string, len(list))
	for i := range list {
		names[i] = C.GoString(&list[i].extensionName[0])
	}
	return names, err
}
