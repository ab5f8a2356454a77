//go:build cgo

package glcontext

import (
	"errors"
	"runtime"
)

// Options say what kind of headless context to make.
type Options struct {
	Debug bool
	// Compatibility asks for that profile, of any version, in place of core 3.3 or later.
	Compatibility bool
	// Share, unless it is zero, is a context from Open to share objects with.
	Share Context
}

// Open makes a context with no surface current, and locks the goroutine to its
// thread. The same goroutine undoes both by calling release.
func Open(o Options) (release func(), err error) {
	runtime.LockOSThread()
	if _, taken := Current(); taken {
		runtime.UnlockOSThread()
		return nil, ErrTaken
	}
	destroy, err := create(o)
	if err != nil {
		runtime.UnlockOSThread()
		return nil, err
	}
	return func() {
		destroy()
		runtime.UnlockOSThread()
	}, nil
}

// ErrTaken is Open's refusal to displace a context.
var ErrTaken = errors.New("an OpenGL context is already current on this thread: attach to it, or open the device on another goroutine")

// Second returns a function for the option SharedContext of package opengl, which opens a context and releases it.
func Second(o Options) func(current bool) error {
	var release func()
	return func(current bool) (err error) {
		if current {
			release, err = Open(o)
		} else {
			release()
		}
		return err
	}
}
