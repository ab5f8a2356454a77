package vkwatch

// gap is something that the report says was not checked.
type gap uint8

const (
	none gap = iota
	driversOwn
	throughMaps
	writable
	aliased
	unreadable
	strange
	onDevice
	stagedLate
	lostCommands
	addressed
	deferred
)

var gapTexts = [...]string{
	driversOwn:   "the memory that a Vulkan driver takes for itself, as for pools and pipelines",
	throughMaps:  "content that is written through a map and used in place",
	writable:     "uploads to objects that shaders, a map or another process may write",
	aliased:      "uploads to sparse objects, and to those that share their memory",
	unreadable:   "uploads from staging memory that could not be read, or that the GPU may write",
	strange:      "uploads to images of a format that resmgr does not know",
	onDevice:     "content that is copied, blitted or cleared on the device",
	stagedLate:   "uploads that may have been staged after they were submitted",
	lostCommands: "some command buffers, for want of memory to follow them",
	addressed:    "the use of buffers through their addresses",
	deferred:     "pipelines whose making was deferred",
}

func (w *Watcher) notChecked(what gap, objects int) { w.books.NotChecked(gapTexts[what], objects) }
