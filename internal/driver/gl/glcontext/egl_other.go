//go:build cgo && !windows && (darwin || !unix)

package glcontext

import (
	"fmt"
	"runtime"
)

func create(Options) (func(), error) {
	return nil, fmt.Errorf("a headless context takes EGL, which %s lacks; make a window and use opengl.Attach", runtime.GOOS)
}
