//go:build cgo

// Viewer-gl shows a glTF scene with OpenGL. See docs/examples.md.
package main

import (
	"github.com/resmgr/resmgr/examples/internal/glrender"
	"github.com/resmgr/resmgr/examples/internal/viewer"
)

func main() { viewer.Main(glrender.New) }
