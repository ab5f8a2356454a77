// Package resmgr owns a program's textures and buffers on the GPU, keeps them
// within a budget, and says at exit what leaked and what was there twice.
//
// # Words
//
// A resource is a texture or a buffer, and a handle its name. A heap is one of
// the device's pools of memory, a block one allocation from the driver, and a
// range a piece of a block. A budget is a limit, and a profile a target's set of them.
//
// # Handles
//
// A [Texture] or [Buffer] is a small comparable value. Each is released exactly
// once; after that it, and every copy of it, gives [ErrStaleHandle]. Retaining
// gives a second handle, and the resource lives until the last is released.
// Moving gives a new one and makes the old stale. [Manager.Owned] lets scopes and
// parents of package handles do the releasing.
//
// # Threads
//
// Creating, writing, retaining, releasing and querying are safe from any
// goroutine. They copy the caller's bytes before they return, and never wait
// for the GPU or for the render thread. Only the calls marked "render thread"
// touch the Vulkan queue or the OpenGL context: make them from one goroutine at
// a time and, for OpenGL, on the context's thread. One that overlaps another gives [ErrInvalid].
// A transfer queue or a shared context, if the device has one, is used by a goroutine of the Manager's.
//
// # Frames
//
// Put [Manager.BeginFrame] and [Manager.EndFrame] around each frame. A released
// handle is stale at once, but its memory waits until the GPU has finished the
// frame in which it was released. Frames are optional: without them, submit
// your own work before you release what it uses, and call [Manager.Flush] now and then.
//
// # Budgets
//
// The vram budget counts whole blocks, so the driver is never asked for more
// than the limit. A create that fits only once released memory has come back
// succeeds, and its resource is [Pending] until then.
package resmgr
