//go:build cgo

// Viewer-gl shows a glTF scene with OpenGL. See docs/examples.md.
package main

import (
	"github.com/resmgr/resmgr/examples/internal/glrender"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	_ "github.com/resmgr/resmgr/loader/avif"
	_ "github.com/resmgr/resmgr/loader/draco" // with -tags draco
)

func main() { viewer.Main(glrender.New) }
