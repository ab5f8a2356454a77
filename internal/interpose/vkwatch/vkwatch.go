// Package vkwatch turns the Vulkan layer's events into entries in the books.
package vkwatch

import (
	"maps"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/interpose/account"
	"github.com/resmgr/resmgr/internal/interpose/stream"
	"github.com/resmgr/resmgr/pixel"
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

// Handles of different types may be equal.
type handle struct {
	objectType
	value uint64
}

type device struct {
	heaps   []*account.Heap // by memory type
	objects map[handle]*object
	counted counted
	holders
	sparse    map[*object]*pages
	presented pixel.Format // that of its last swapchain

	// Once the host has signalled a semaphore, a batch that waits for one may be staged after it is submitted.
	hostSignals bool
	gated       map[*object]bool // filled by such a batch before that
}

// Watcher follows one process.
type Watcher struct {
	books   *account.Process
	devices map[uint64]*device
	made    map[objectType]int
	changed []*object // in content, since the books were told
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
		if w.tellContents(); !w.books.OverVulkan {
			w.books.EndFrame()
		}
	case e.Call == "vkCreateDevice":
		w.open(e)
	case d == nil:
	case e.Call == "vkDestroyDevice":
		w.tellContents()
		leaked := make([]*account.Object, 0, len(d.objects))
		for _, o := range d.objects {
			leaked = append(leaked, o.booked)
		}
		d.objects, d.holders = nil, holders{} // the books need the room
		w.books.Leak(leaked)
		w.books.LeakCounted(d.counted.list(), true)
		delete(w.devices, e.Word(0))
	case e.Ask:
		return w.admit(d, e)
	case e.Word(1) != 0:
		w.change(d, e)
	}
	return true
}

// End comes before the end of the process's books.
func (w *Watcher) End() {
	w.tellContents()
	for _, key := range slices.Sorted(maps.Keys(w.devices)) {
		w.books.LeakCounted(w.devices[key].counted.list(), false)
	}
}

func (w *Watcher) open(e *stream.Event) {
	var (
		heaps []*account.Heap
		size  uint64
		d     = &device{objects: map[handle]*object{}, counted: counted{}, holders: newHolders(), gated: map[*object]bool{}, sparse: map[*object]*pages{}}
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
	w.notChecked(driversOwn, 0)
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
	value := e.Word(1)
	h := handle{objectType(e.Word(2)), value} // for the events that have a type there
	switch e.Call {
	case "vkAllocateMemory", "vkCreateBuffer", "vkCreateImage", "vkCreateSwapchainKHR":
		w.create(d, e)
	case "vkFreeMemory", "vkDestroyBuffer", "vkDestroyImage", "vkDestroySwapchainKHR":
		w.destroy(d, h)
	case ".vkBindBuffer":
		w.bind(d, handle{buffer, value}, e)
	case ".vkBindImage":
		w.bind(d, handle{image, value}, e)
	case ".vkMapped":
		if o := d.objects[handle{memory, value}]; o != nil {
			w.mapped(o.in, e.Word(2), e.Word(3))
		}
	case ".vkUse":
		w.use(d, e.Words[1:])
	case ".vkHolds", ".vkCopySet", ".vkNewSets", ".vkFreeSets", ".vkResetPool":
		d.hold(e)
	case ".vkUpload", ".vkSamples", ".vkMipmap", ".vkWritten", ".vkRecorded", ".vkBindPages":
		if o := d.objects[h]; o != nil && (h.objectType == buffer || h.objectType == image) {
			w.follow(d, o, e)
		}
	case ".vkReadBack":
		w.readBack(d, e)
	case ".vkSignal":
		for o := range d.gated {
			w.obscure(o, stagedLate)
		}
		clear(d.gated)
		d.hostSignals = true
	case ".vkLost":
		w.notChecked(lostCommands, 0)
		for _, o := range d.objects {
			w.expose(o, unreadable)
		}
	case ".vkDeferred":
		w.notChecked(deferred, 0)
	case "vkSetDebugUtilsObjectNameEXT", "vkDebugMarkerSetObjectNameEXT":
		if h.objectType == markerSwapchain && e.Call == "vkDebugMarkerSetObjectNameEXT" {
			h.objectType = swapchain
		}
		if o := d.objects[h]; o != nil && e.Text != "" {
			w.books.Rename(o.booked, e.Text)
		}
		d.counted.rename(h, e.Text)
	default:
		if kind := countedKinds[h.objectType]; strings.HasPrefix(e.Call, "vkDestroy") {
			d.counted.destroy(h)
			if len(d.counted[h]) == 0 {
				d.forget(h)
			}
		} else if kind != "" {
			d.counted[h] = append(d.counted[h], w.books.NewCounted(kind, e.Stack))
		}
	}
}

// follow takes what a command does to a buffer or an image.
func (w *Watcher) follow(d *device, o *object, e *stream.Event) {
	switch e.Call {
	case ".vkBindPages":
		w.bindPages(d, o, e)
		return
	case ".vkSamples":
		w.paint(o, e)
		return
	case ".vkRecorded":
		o.filled().recorded = slices.Clone(e.Stack)
		return
	case ".vkUpload":
		w.upload(d, o, e)
	case ".vkMipmap":
		w.mipmap(o, e)
	case ".vkWritten":
		if o.exposed == none {
			w.obscure(o, onDevice)
		}
	}
	if o.in != nil {
		o.in.written = true
	}
}
