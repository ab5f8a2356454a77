//go:build vma

package main

// #include "vmadevice.h"
import "C"

import (
	"errors"
	"time"
	"unsafe"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/vulkan"
)

const (
	vmaAtOnce = C.BENCH_AT_ONCE
	vmaQueued = C.BENCH_QUEUED
	vmaMemory = C.BENCH_MEMORY
)

// vmaDevice drives a VmaAllocator. As with vmaPlayer, its loops and clocks are in C++.
type vmaDevice struct{ device *C.bench_device }

func vmaOn(mode C.int) deviceContender {
	return func(dev *device.Device, threads int) (devicePlayer, error) {
		h, err := vulkan.HandlesOf(dev)
		if err != nil {
			return nil, err
		}
		d := C.bench_device_new(h.GetInstanceProcAddr, C.uintptr_t(h.Instance), C.uintptr_t(h.PhysicalDevice), C.uintptr_t(h.Device),
			C.uintptr_t(h.Queue), C.uint32_t(h.QueueFamily), mode, liveResources, C.size_t(framePairs/threads))
		if d == nil {
			return nil, errors.New("VMA refused the device")
		}
		return vmaDevice{d}, nil
	}
}

func (p vmaDevice) play(thread int, ops []deviceOp, each []time.Duration) (time.Duration, error) {
	ns := C.bench_device_play(p.device, C.int(thread), (*C.bench_device_op)(unsafe.Pointer(&ops[0])), C.size_t(len(ops)), (*C.int64_t)(unsafe.SliceData(each)))
	if ns < 0 {
		return 0, errors.New("a Vulkan call failed on VMA's side")
	}
	return time.Duration(ns), nil
}

func (p vmaDevice) close() error {
	C.bench_device_delete(p.device)
	return nil
}
