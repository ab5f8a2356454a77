// Package gl is the driver for OpenGL 3.3 and later.
//
// OpenGL has no memory types, so the driver pretends. A block is a large buffer,
// and a buffer a range of one. A texture requires dedicated memory, of an
// estimated size. All that depends on the context's version and extensions is
// learned once, at Attach, so that Needs makes no call to OpenGL.
//
// The context is the application's. Each call notes the state that it changes,
// and puts it back before it returns.
package gl

import (
	"errors"
	"unsafe"
)

// Errors that package opengl exports and documents.
var (
	ErrNoDriver  = errors.New("no OpenGL driver")
	ErrNoContext = errors.New("the OpenGL context is not current on this thread")
)

// DefaultVRAM is the heap's size where neither the driver nor the options tell it.
const DefaultVRAM = 2 << 30

// Options are those of package opengl, which documents them.
type Options struct {
	GetProcAddress func(name string) unsafe.Pointer
	VRAM           uint64
	Debug          bool
	SharedContext  func(current bool) error
	OnMessage      func(string)
}
