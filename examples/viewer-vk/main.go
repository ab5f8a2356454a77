//go:build cgo

// Viewer-vk shows a glTF scene with Vulkan, on a device that it makes itself and
// shares with resmgr. See docs/examples.md.
package main

import (
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/examples/internal/vkrender"
)

func main() { viewer.Main(vkrender.New) }
