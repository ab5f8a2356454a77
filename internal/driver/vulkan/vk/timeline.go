package vk

/*
#include "table.h"

static _Bool has_timelines(instance_table *t, VkPhysicalDevice gpu) {
	VkPhysicalDeviceTimelineSemaphoreFeatures timeline = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES};
	VkPhysicalDeviceFeatures2 f = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &timeline};
	t->vkGetPhysicalDeviceFeatures2(gpu, &f);
	return timeline.timelineSemaphore;
}

// It returns the name of a function that is missing, if one is.
static const char *load_timelines(uintptr_t table, instance_table *t) {
	device_table *d = (device_table *)table;
#define LOAD(result, name, params) \
	if (!(d->name = (PFN_##name)t->vkGetDeviceProcAddr(d->handle, #name "KHR")) && \
		!(d->name = (PFN_##name)t->vkGetDeviceProcAddr(d->handle, #name))) return #name;
	TIMELINE_FUNCTIONS(LOAD)
	return NULL;
}

static void share_with(uintptr_t table, uint32_t family) {
	device_table *d = (device_table *)table;
	d->families[d->family_count++] = family;
}

static VkResult create_timeline(uintptr_t table, VkSemaphore *out) {
	DEVICE(table);
	VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
	VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
	return d->vkCreateSemaphore(d->handle, &info, NULL, out);
}

static void destroy_semaphore(uintptr_t table, VkSemaphore semaphore) {
	DEVICE(table);
	d->vkDestroySemaphore(d->handle, semaphore, NULL);
}

static VkResult signal_timeline(uintptr_t table, VkSemaphore semaphore, uint64_t value) {
	DEVICE(table);
	VkSemaphoreSignalInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, .semaphore = semaphore, .value = value};
	return d->vkSignalSemaphore(d->handle, &info);
}

static VkResult wait_timeline(uintptr_t table, VkSemaphore semaphore, uint64_t value, uint64_t nanoseconds) {
	DEVICE(table);
	VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, .semaphoreCount = 1, .pSemaphores = &semaphore, .pValues = &value};
	return d->vkWaitSemaphores(d->handle, &info, nanoseconds);
}
*/
import "C"

import (
	"fmt"
	"slices"
)

// MaxFamilies is the most queue families that Share and CreateDevice take.
const MaxFamilies = C.MAX_FAMILIES

// Point is a value of a timeline semaphore, or the signal of a binary one.
type Point struct{ Semaphore, Value uint64 }

func (g *GPU) hasTimelines() bool {
	return (g.core(Version12) || slices.Contains(g.Extensions, TimelineSemaphore)) && bool(C.has_timelines(g.table, g.handle))
}

func (g *GPU) loadTimelines(d Device, enabled Features) error {
	if !enabled.TimelineSemaphore {
		return nil
	}
	if missing := C.load_timelines(d.table, g.table); missing != nil {
		return fmt.Errorf("the Vulkan device lacks %s", C.GoString(missing))
	}
	return nil
}

// Share opens every buffer and every Concurrent image to some distinct families. It is called once, before any is made.
func (d Device) Share(families []uint32) {
	for _, family := range families {
		C.share_with(d.table, C.uint32_t(family))
	}
}

// CreateTimeline makes a timeline semaphore whose value is 0.
func (d Device) CreateTimeline() (uint64, error) {
	var semaphore C.VkSemaphore
	if err := check(C.create_timeline(d.table, &semaphore)); err != nil {
		return 0, err
	}
	return uint64(semaphore), nil
}

// DestroySemaphore ends a semaphore that no submitted work refers to any more.
func (d Device) DestroySemaphore(semaphore uint64) {
	C.destroy_semaphore(d.table, C.VkSemaphore(semaphore))
}

// Signal has the host raise a semaphore to a point.
func (d Device) Signal(p Point) error {
	return check(C.signal_timeline(d.table, C.VkSemaphore(p.Semaphore), C.uint64_t(p.Value)))
}

// WaitFor reports whether a point is reached within so many nanoseconds, which may be none.
func (d Device) WaitFor(p Point, nanoseconds uint64) (bool, error) {
	return reached(C.wait_timeline(d.table, C.VkSemaphore(p.Semaphore), C.uint64_t(p.Value), C.uint64_t(nanoseconds)))
}
