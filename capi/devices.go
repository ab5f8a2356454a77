package main

// #include "private.h"
import "C"

import (
	"cmp"
	"runtime"
	"unsafe"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/driver"
)

type gpu struct {
	*device.Device
	name *C.char
	pin  runtime.Pinner
}

// opening is the body of an export that gives a device.
func opening(out *handle, open func() (*device.Device, error)) result {
	return guard(nil, func() error {
		return give(out, func() (handle, error) {
			dev, err := open()
			if err != nil {
				return 0, err
			}
			g := &gpu{Device: dev, name: text(dev.Info().Name)}
			g.pin.Pin(g.name)
			return handle(register(g)), nil
		})
	})
}

//export rmgo_open_device
func rmgo_open_device(options *C.resmgr_device_options, out *handle) result {
	return opening(out, func() (*device.Device, error) {
		o, err := optional(options)
		known := C.uint64_t(C.RESMGR_DEVICE_SEPARATE_BUFFERS | C.RESMGR_DEVICE_VALIDATE | C.RESMGR_DEVICE_LABELS | C.RESMGR_DEVICE_TRANSFER_QUEUE)
		if err = cmp.Or(err, checkFlags("flags", o.flags, known)); err != nil {
			return nil, err
		}
		validate, transfers, onMessage := o.flags&C.RESMGR_DEVICE_VALIDATE != 0, o.flags&C.RESMGR_DEVICE_TRANSFER_QUEUE != 0, textSink(o.on_message, o.user)
		switch o.api {
		case C.RESMGR_API_VULKAN:
			return vulkan.Open(vulkan.Options{
				GPU: C.GoString(o.gpu), Validate: validate, TransferQueue: transfers, OnMessage: onMessage,
				Labels: o.flags&C.RESMGR_DEVICE_LABELS != 0, SeparateBuffers: o.flags&C.RESMGR_DEVICE_SEPARATE_BUFFERS != 0,
			})
		case C.RESMGR_API_OPENGL:
			return openOpenGL(validate, onMessage)
		case C.RESMGR_API_SIM:
			return sim.Open(sim.Options{Layout: C.GoString(o.gpu), TransferQueue: transfers})
		}
		return nil, invalid("api", "%d is none of RESMGR_API_", o.api)
	})
}

//export rmgo_attach_opengl
func rmgo_attach_opengl(options *C.resmgr_opengl, out *handle) result {
	return opening(out, func() (*device.Device, error) {
		o, err := optional(options)
		if err != nil {
			return nil, err
		}
		return attachOpenGL(&o)
	})
}

// features lists the fields in the order of the bits RESMGR_FEATURE_.
func features(f *vulkan.Features) []*bool {
	return []*bool{
		&f.TextureCompressionBC, &f.TextureCompressionETC2, &f.TextureCompressionASTCLDR, &f.ImageCubeArray,
		&f.ShaderStorageImageMultisample, &f.MultisampleArrayImage, &f.BufferDeviceAddress, &f.MemoryPriority, &f.TimelineSemaphore,
		&f.SparseResidency,
	}
}

type queueLock struct{ vulkan *C.resmgr_vulkan }

func (l queueLock) Lock()   { C.rm_lock_queue(l.vulkan, true) }
func (l queueLock) Unlock() { C.rm_lock_queue(l.vulkan, false) }

//export rmgo_attach_vulkan
func rmgo_attach_vulkan(given *C.resmgr_vulkan, out *handle) result {
	return opening(out, func() (*device.Device, error) {
		v, err := take(given)
		if err != nil {
			return nil, err
		}
		h := vulkan.Handles{
			GetInstanceProcAddr: unsafe.Pointer(v.get_instance_proc_addr),
			Instance:            uintptr(v.instance), PhysicalDevice: uintptr(v.physical_device), Device: uintptr(v.device),
			Queue: uintptr(v.queue), QueueFamily: uint32(v.queue_family), TransferQueue: uintptr(v.transfer_queue), TransferFamily: uint32(v.transfer_family),
			APIVersion: uint32(v.api_version), SeparateBuffers: v.flags != 0, SparseQueue: uintptr(v.sparse_queue),
		}
		fields := features(&h.Features)
		for i, field := range fields {
			*field = v.features>>i&1 != 0
		}
		families, badFamilies := list("other_families", v.other_families, v.other_family_count)
		extensions, badExtensions := list("extensions", v.extensions, v.extension_count)
		if err := cmp.Or(badFamilies, badExtensions,
			checkFlags("features", v.features, 1<<len(fields)-1), checkFlags("flags", v.flags, C.RESMGR_DEVICE_SEPARATE_BUFFERS)); err != nil {
			return nil, err
		}
		for _, family := range families {
			h.OtherFamilies = append(h.OtherFamilies, uint32(family))
		}
		for _, name := range extensions {
			h.Extensions = append(h.Extensions, C.GoString(name))
		}
		if v.lock_queue != nil {
			h.QueueLock = queueLock{&v}
		}
		if v.queue == nil {
			return vulkan.AttachMemory(h, vulkan.MemoryOptions{})
		}
		return vulkan.Attach(h)
	})
}

// cPointer undoes the conversion of a pointer of C's to an integer.
func cPointer(address uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

//export rmgo_get_vulkan
func rmgo_get_vulkan(id handle, out *C.resmgr_vulkan) result {
	return filling(nil, id, out, func(g *gpu) (C.resmgr_vulkan, error) {
		h, err := vulkan.HandlesOf(g.Device)
		v := C.resmgr_vulkan{
			get_instance_proc_addr: C.resmgr_function(h.GetInstanceProcAddr),
			instance:               cPointer(h.Instance), physical_device: cPointer(h.PhysicalDevice), device: cPointer(h.Device),
			queue: cPointer(h.Queue), queue_family: C.uint32_t(h.QueueFamily),
			transfer_queue: cPointer(h.TransferQueue), transfer_family: C.uint32_t(h.TransferFamily), sparse_queue: cPointer(h.SparseQueue),
			api_version: C.uint32_t(h.APIVersion), flags: flag[C.uint64_t](h.SeparateBuffers, C.RESMGR_DEVICE_SEPARATE_BUFFERS),
		}
		for i, field := range features(&h.Features) {
			v.features |= flag[C.uint32_t](*field, 1<<i)
		}
		return v, err
	})
}

//export rmgo_vulkan_submitted
func rmgo_vulkan_submitted(id handle, semaphore, value *C.uint64_t) result {
	return givingTwo(nil, id, semaphore, value, func(g *gpu) (C.uint64_t, C.uint64_t, error) {
		s, v, err := vulkan.Submitted(g.Device)
		return C.uint64_t(s), C.uint64_t(v), err
	})
}

//export rmgo_vulkan_await
func rmgo_vulkan_await(id handle, semaphore, value C.uint64_t) result {
	return on(nil, id, func(g *gpu) error { return vulkan.Await(g.Device, uint64(semaphore), uint64(value)) })
}

//export rmgo_get_device_name
func rmgo_get_device_name(id handle, out **C.char) result {
	return giving(nil, id, out, func(g *gpu) (*C.char, error) { return g.name, nil })
}

//export rmgo_close_device
func rmgo_close_device(id handle) result {
	return on(nil, id, func(g *gpu) error {
		err := g.Close()
		if _, closed := (*driver.Device)(g.Device).Acquire(); closed == nil {
			(*driver.Device)(g.Device).Release()
			return err
		}
		if _, late := unregister[gpu](uint64(id)); late != nil {
			return late
		}
		g.pin.Unpin()
		return err
	})
}
