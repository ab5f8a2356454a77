// Package glwatch keeps the books of a process's OpenGL and GLES objects, from the events of the shim in native/c.
//
// Contexts that share objects are a group. A name, in a group, stands for an object once it has storage, which is
// a list of images: a level of a texture or of a cube's face, or all of a buffer. The shim says whether the driver
// took each call, so only a question has to be judged here.
package glwatch

import (
	"maps"
	"slices"

	"github.com/resmgr/resmgr/internal/interpose/account"
	"github.com/resmgr/resmgr/internal/interpose/stream"
)

// Watcher follows one process.
type Watcher struct {
	books    *account.Process
	contexts map[handle]*context // less those that the program has destroyed
	current  map[uint32]*context // by thread
	changed  []*object           // whose content the books have yet to be told
}

// New returns a watcher that writes to a process's books.
func New(p *account.Process) *Watcher {
	return &Watcher{books: p, contexts: map[handle]*context{}, current: map[uint32]*context{}}
}

// Take follows one event, and answers it if it is a question.
func (w *Watcher) Take(e *stream.Event) (allowed bool) {
	c, ctx := call{e}, w.current[e.Thread]
	switch {
	case c.Word(wDone) == 0:
	case e.Ask:
		return ctx == nil || w.admit(ctx, c)
	case c.op() <= opSwap:
		w.contextCall(c)
	case ctx != nil && c.op() == opBinds:
		w.bindCalls(ctx, c)
	case ctx != nil && (c.op() == opGetTexture || c.op() == opGetBuffer):
		w.readBack(ctx, c)
	case ctx != nil && c.kind() != none:
		w.objectCall(ctx, c)
	}
	return true
}

// End comes before the end of the process's books. A context that was destroyed while current goes now.
func (w *Watcher) End() {
	w.tellContents()
	for _, thread := range slices.Sorted(maps.Keys(w.current)) {
		w.release(thread)
	}
	clear(w.contexts) // which makes room for the books' work
}
