// Package vkrender is the examples' renderer for Vulkan. It is written as an
// application would be: against the system's Vulkan headers, with an instance, a
// device and a swapchain of its own. It never allocates device memory: each
// texture, buffer and target comes from resmgr, which device.go attaches.
package vkrender
