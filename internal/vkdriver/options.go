package vkdriver

import "errors"

// ErrNoDriver means that there is no Vulkan loader, or no GPU behind it that will do.
var ErrNoDriver = errors.New("no Vulkan driver")

// Options are those of package vulkan, which documents them.
type Options struct {
	GPU       string
	Validate  bool
	OnMessage func(string)
}
