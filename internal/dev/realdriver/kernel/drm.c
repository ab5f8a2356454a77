// What all vendors share: finding the device, and the requests that DRM itself answers.
#include "kernel.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <xf86drm.h>

static drmDevicePtr device(void) {
	// The driver opens the node, so it must exist. ANV keeps its path in 20 bytes.
	static char *nodes[DRM_NODE_MAX] = {[DRM_NODE_PRIMARY] = "/dev/null", [DRM_NODE_RENDER] = "/dev/null"};
	static drmPciBusInfo bus;
	static drmPciDeviceInfo pci = {.revision_id = 1};
	static drmDevice only = {
		.nodes = nodes, .available_nodes = 1 << DRM_NODE_RENDER,
		.bustype = DRM_BUS_PCI, .businfo.pci = &bus, .deviceinfo.pci = &pci,
	};
	pci.vendor_id = chip()->vendor;
	pci.device_id = chip()->device;
	return &only;
}

int drmGetDevices2(uint32_t flags, drmDevicePtr devices[], int room) {
	if (devices && room > 0) devices[0] = device();
	return 1;
}

int drmGetDevice2(int fd, uint32_t flags, drmDevicePtr *out) {
	*out = device();
	return 0;
}

void drmFreeDevices(drmDevicePtr devices[], int count) {}
void drmFreeDevice(drmDevicePtr *device) {}

// Of RADV and ANV, only RADV asks.
drmVersionPtr drmGetVersion(int fd) {
	static drmVersion version = {.version_major = 3, .version_minor = 49, .name_len = 6, .name = "amdgpu"};
	return &version;
}

void drmFreeVersion(drmVersionPtr version) {}

int drmGetCap(int fd, uint64_t capability, uint64_t *value) {
	*value = 1;
	return 0;
}

static int drm_ioctl(unsigned long request, void *argument) {
	switch (request) {
	case DRM_IOCTL_SYNCOBJ_CREATE:
		((struct drm_syncobj_create *)argument)->handle = new_handle();
		return 0;
	case DRM_IOCTL_GEM_CLOSE:
		gem_close(((struct drm_gem_close *)argument)->handle);
		return 0;
	}
	return chip()->ioctl ? chip()->ioctl(request, argument) : 0;
}

int ioctl(int fd, unsigned long request, ...) {
	va_list list;
	va_start(list, request);
	void *argument = va_arg(list, void *);
	va_end(list);
	if (_IOC_TYPE(request) != DRM_IOCTL_BASE) {
		int (*next)(int, unsigned long, ...) = dlsym(RTLD_NEXT, "ioctl");
		return next(fd, request, argument);
	}
	int error = drm_ioctl(request, argument);
	if (error == 0) return 0;
	errno = error;
	return -1;
}
