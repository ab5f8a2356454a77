//go:build cgo

// Viewer-vk draws a glTF scene with Vulkan, on a device that it makes itself and
// shares with resmgr. Building it takes the Vulkan headers and GLFW's needs.
//
//	go run ./examples/viewer-vk scene.glb
package main

import (
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/examples/internal/vkrender"
)

func main() { viewer.Main(vkrender.New) }
