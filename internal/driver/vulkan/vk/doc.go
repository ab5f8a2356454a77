// Package vk is a thin binding of the part of Vulkan that resmgr uses. It needs
// cgo, but no Vulkan header or library at build time: api.h declares the
// interface, and functions come from a vkGetInstanceProcAddr found at run time.
//
// Handles are integers, as a driver may return any bits and the Go runtime
// checks pointers. Vulkan's structs are built on the C stack, from arguments
// passed by value, so that a call allocates nothing on the Go heap. No call is
// marked nocallback: any of them may reach a debug callback written in Go.
package vk
