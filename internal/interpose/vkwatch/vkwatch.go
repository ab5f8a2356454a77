// Package vkwatch turns the Vulkan layer's events into entries in the books.
package vkwatch

import (
	"fmt"
	"maps"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/interpose/account"
	"github.com/resmgr/resmgr/internal/interpose/stream"
	"github.com/resmgr/resmgr/report"
)

// objectType is a VkObjectType.
type objectType uint64

const (
	memory    objectType = 8
	buffer    objectType = 9
	image     objectType = 10
	swapchain objectType = 1000001000

	// VkDebugReportObjectTypeEXT agrees with VkObjectType in the others.
	markerSwapchain objectType = 27

	heapDeviceLocal = 1
)

var nouns = map[objectType]string{memory: "memory", buffer: "buffer", image: "image", swapchain: "swapchain"}

// Handles of different types may be equal.
type handle struct {
	objectType
	value uint64
}

type device struct {
	heaps   []*account.Heap // by memory type
	objects map[handle]*account.Object
}

// Watcher follows one process.
type Watcher struct {
	books   *account.Process
	devices map[uint64]*device
	made    map[objectType]int
}

// New returns one that has seen no device.
func New(books *account.Process) *Watcher {
	return &Watcher{books: books, devices: map[uint64]*device{}, made: map[objectType]int{}}
}

// Take enters an event, or answers a question. What it has not seen made, as in a forked child, it passes over.
func (w *Watcher) Take(e *stream.Event) (allowed bool) {
	d := w.devices[e.Word(0)]
	switch {
	case e.Call == "vkQueuePresentKHR":
		if !w.books.OverVulkan {
			w.books.EndFrame()
		}
	case e.Call == "vkCreateDevice":
		w.open(e)
	case d == nil:
	case e.Call == "vkDestroyDevice":
		w.books.Leak(slices.Collect(maps.Values(d.objects)))
		delete(w.devices, e.Word(0))
	case e.Ask:
		return w.admit(d, e)
	case e.Word(1) != 0:
		w.change(d, e)
	}
	return true
}

func (w *Watcher) open(e *stream.Event) {
	var (
		heaps []*account.Heap
		size  uint64
		d     = &device{objects: map[handle]*account.Object{}}
		words = e.Words[min(2, len(e.Words)):]
	)
	for ; uint64(len(heaps)) < e.Word(1) && len(words) >= 2; words = words[2:] {
		local := words[1]&heapDeviceLocal != 0
		if heaps = append(heaps, w.books.Heap(e.Text, len(heaps), words[0], local)); local {
			size = max(size, words[0])
		}
	}
	for _, heap := range words {
		if heap >= uint64(len(heaps)) {
			return
		}
		d.heaps = append(d.heaps, heaps[heap])
	}
	w.devices[e.Word(0)] = d
	w.books.Opened(report.Device{Name: e.Text, API: "vulkan"}, size)
}

// heap returns that of a vkAllocateMemory, or nil for a type that the device lacks.
func (d *device) heap(e *stream.Event) *account.Heap {
	if i := e.Word(3); i < uint64(len(d.heaps)) {
		return d.heaps[i]
	}
	return nil
}

func (w *Watcher) admit(d *device, e *stream.Event) bool {
	if e.Call == "vkCreateSwapchainKHR" {
		return w.books.Admit(e.Thread, swapchainSize(imageSpec(e)), true)
	}
	heap := d.heap(e)
	return heap == nil || w.books.Admit(e.Thread, e.Word(2), heap.DeviceLocal)
}

func (w *Watcher) change(d *device, e *stream.Event) {
	switch value := e.Word(1); e.Call {
	case "vkAllocateMemory":
		if heap := d.heap(e); heap != nil {
			w.add(d, handle{memory, value}, func(def account.Definition) *account.Object {
				return w.books.NewBlock(def.Name, heap, e.Word(2), e.Word(4) != 0, e.Stack)
			})
		}
	case "vkCreateBuffer":
		w.add(d, handle{buffer, value}, func(def account.Definition) *account.Object {
			def.Spec = driver.Spec{Size: e.Word(2)}
			return w.books.NewUnbound(def, e.Stack)
		})
	case "vkCreateImage":
		w.add(d, handle{image, value}, func(def account.Definition) *account.Object {
			def.Spec = imageSpec(e)
			return w.books.NewUnbound(def, e.Stack)
		})
	case "vkCreateSwapchainKHR":
		w.add(d, handle{swapchain, value}, func(def account.Definition) *account.Object {
			def.Spec = imageSpec(e)
			return w.books.NewEstimated(def, swapchainSize(def.Spec), e.Stack)
		})
	case "vkFreeMemory":
		w.destroy(d, handle{memory, value})
	case "vkDestroyBuffer":
		w.destroy(d, handle{buffer, value})
	case "vkDestroyImage":
		w.destroy(d, handle{image, value})
	case "vkDestroySwapchainKHR":
		w.destroy(d, handle{swapchain, value})
	case ".vkBindBuffer":
		w.bind(d, handle{buffer, value}, e)
	case ".vkBindImage":
		w.bind(d, handle{image, value}, e)
	case "vkSetDebugUtilsObjectNameEXT", "vkDebugMarkerSetObjectNameEXT":
		h := handle{objectType(e.Word(2)), value}
		if h.objectType == markerSwapchain && e.Call == "vkDebugMarkerSetObjectNameEXT" {
			h.objectType = swapchain
		}
		if o := d.objects[h]; o != nil && e.Text != "" {
			w.books.Rename(o, e.Text)
		}
	}
}

// add numbers objects in order of making, which unlike their handles is the same in the next run.
func (w *Watcher) add(d *device, h handle, create func(account.Definition) *account.Object) {
	w.destroy(d, h)
	w.made[h.objectType]++
	noun := nouns[h.objectType]
	d.objects[h] = create(account.Definition{Name: fmt.Sprintf("%s %d", noun, w.made[h.objectType]), Category: noun})
}

func (w *Watcher) destroy(d *device, h handle) {
	if o := d.objects[h]; o != nil {
		w.books.Destroy(o)
		delete(d.objects, h)
	}
}

func (w *Watcher) bind(d *device, h handle, e *stream.Event) {
	if o, in := d.objects[h], d.objects[handle{memory, e.Word(2)}]; o != nil && in != nil {
		w.books.Bind(o, in, e.Word(3), e.Word(4))
	}
}
