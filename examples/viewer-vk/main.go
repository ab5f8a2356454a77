//go:build cgo

// Viewer-vk shows a glTF scene with Vulkan, on a device that it makes itself and
// shares with resmgr. See docs/examples.md.
package main

import (
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/examples/internal/vkrender"
	_ "github.com/resmgr/resmgr/loader/avif"
	_ "github.com/resmgr/resmgr/loader/draco" // with -tags draco
)

func main() { viewer.Main(vkrender.New) }
