// A stand-in for libdrm's list of devices and for the kernel behind it, so that Mesa's drivers answer as for real chips.
// Nothing is executed, so fences signal at once. The device's node is /dev/zero, so mapping a buffer gives fresh memory.
#define _GNU_SOURCE
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xf86drm.h>

#include "kernel.h"

#define GIB (1ull << 30)

static const struct chip chips[] = {
	{.name = "pi4", .kernel = &v3d, .id = 42},
	{.name = "adreno650", .kernel = &msm, .id = 0x06050002, .memory = 1152 << 10},
	{.name = "adreno740", .kernel = &msm, .id = 0x43050a01, .memory = 3 << 20},
	{.name = "mali-g52", .kernel = &panfrost, .id = 0x7402},
	{"kepler", &nouveau, 0xe4, 2 * GIB, 0x1180, {0x902d, 0xa040, 0xa0b5, 0xa097, 0xa0c0}},
	{"maxwell", &nouveau, 0x124, 4 * GIB, 0x13c2, {0x902d, 0xa140, 0xb0b5, 0xb197, 0xb1c0}},
	{"turing", &nouveau, 0x166, 6 * GIB, 0x1f08, {0x902d, 0xa140, 0xc5b5, 0xc597, 0xc5c0}},
	{"ada", &nouveau, 0x192, 24 * GIB, 0x2684, {0x902d, 0xa140, 0xc7b5, 0xc997, 0xc9c0}},
};

static const struct chip *chip(void) {
	const char *name = getenv("STAND_IN_CHIP");
	for (size_t i = 0; name && i < sizeof chips / sizeof *chips; i++)
		if (!strcmp(chips[i].name, name)) return &chips[i];
	fprintf(stderr, "STAND_IN_CHIP names no chip that the stand-in knows\n");
	exit(2);
}

uint32_t new_handle(void) {
	static _Atomic uint32_t last;
	return ++last;
}

uint32_t new_address(uint64_t size) {
	static _Atomic uint32_t end = 32 << 20;
	uint32_t pages = (size + 4095) & ~4095ull;
	return (end += pages) - pages;
}

static drmDevicePtr device(void) {
	static char *nodes[DRM_NODE_MAX] = {[DRM_NODE_RENDER] = "/dev/zero"}, *compatible[2];
	static drmPciBusInfo pci_bus;
	static drmPciDeviceInfo pci = {.vendor_id = 0x10de};
	static drmPlatformBusInfo platform_bus;
	static drmPlatformDeviceInfo platform = {compatible};
	static drmDevice card = {nodes, 1 << DRM_NODE_RENDER, DRM_BUS_PCI, {.pci = &pci_bus}, {.pci = &pci}};
	static drmDevice soc = {nodes, 1 << DRM_NODE_RENDER, DRM_BUS_PLATFORM, {.platform = &platform_bus}, {.platform = &platform}};
	pci.device_id = chip()->pci_device;
	compatible[0] = (char *)chip()->kernel->compatible;
	return compatible[0] ? &soc : &card;
}

int drmGetDevices2(uint32_t, drmDevicePtr list[], int room) {
	if (list && room > 0) list[0] = device();
	return 1;
}

int drmGetDevice2(int, uint32_t, drmDevicePtr *out) {
	*out = device();
	return 0;
}

int drmGetDeviceFromDevId(dev_t, uint32_t, drmDevicePtr *out) {
	*out = device();
	return 0;
}

drmVersionPtr drmGetVersion(int) {
	static drmVersion v;
	const struct kernel *k = chip()->kernel;
	v = (drmVersion){.version_major = k->major, .version_minor = k->minor, .name_len = strlen(k->name), .name = (char *)k->name};
	return &v;
}

void drmFreeDevices(drmDevicePtr[], int) {}
void drmFreeDevice(drmDevicePtr *) {}
void drmFreeVersion(drmVersionPtr) {}

// A shared mapping of /dev/zero must start at its beginning, but drivers take an offset of 0 for a failure.
void *mmap64(void *at, size_t size, int protection, int flags, int fd, off64_t offset) {
	return mmap(at, size, protection, flags, fd, offset == BUFFER_OFFSET ? 0 : offset);
}

_Atomic uint32_t awaited_fence;

static void create_fence(struct drm_syncobj_create *c) {
	c->handle = new_handle();
	if (chip()->kernel == &v3d && !(c->flags & DRM_SYNCOBJ_CREATE_SIGNALED)) awaited_fence = c->handle;
}

// v3dv submits from a thread of its own. If its last wait ended before that submit, it would free the device under the thread.
static void wait_for_submit(const struct drm_syncobj_wait *w) {
	uint32_t fence = *(const uint32_t *)(uintptr_t)w->handles;
	for (int ms = 0; ms < 10000 && w->timeout_nsec > 0 && fence == awaited_fence; ms++) usleep(1000);
}

int ioctl(int fd, unsigned long request, ...) {
	va_list rest;
	va_start(rest, request);
	void *arg = va_arg(rest, void *);
	va_end(rest);
	if (_IOC_TYPE(request) != DRM_IOCTL_BASE) return syscall(SYS_ioctl, fd, request, arg);

	unsigned number = _IOC_NR(request);
	if (number >= DRM_COMMAND_BASE && number < DRM_COMMAND_END)
		chip()->kernel->answer(chip(), number - DRM_COMMAND_BASE, arg);
	else if (number == _IOC_NR(DRM_IOCTL_GET_CAP))
		((struct drm_get_cap *)arg)->value = 1;
	else if (number == _IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE))
		create_fence(arg);
	else if (number == _IOC_NR(DRM_IOCTL_SYNCOBJ_WAIT))
		wait_for_submit(arg);
	return 0;
}
