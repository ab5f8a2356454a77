//go:build cgo

package viewer

import (
	"errors"
	"fmt"
	"os"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/loader"
)

// Main is the glTF viewer, on the given API. It does not return.
func Main[R Renderer](newRenderer func() R) {
	p := Program{
		Operands:    []string{"SCENE"},
		NewRenderer: func() Renderer { return newRenderer() },
	}
	p.NewContent = func(w *Window, operands []string) (Content, error) { return LoadScene(w, operands[0], p.rules...) }
	p.Main()
}

// scene is a glTF file, seen by a camera that follows the mouse.
type scene struct {
	*loader.Asset
	orbit Orbit
}

// LoadScene loads a glTF file under a profile's rules, and takes over the window's mouse to orbit it.
func LoadScene(w *Window, path string, rules ...budget.Rule) (Content, error) {
	asset, err := loader.Load(w.Manager, path, loader.Options{Rules: rules, Decompress: true, OnCreate: w.Manager.Flush})
	if err != nil {
		return nil, err
	}
	for _, warning := range asset.Warnings {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
	if len(asset.Draws) == 0 {
		return nil, errors.Join(fmt.Errorf("%s has no mesh to draw", path), asset.Release())
	}

	s := &scene{asset, NewOrbit(asset.Bounds)}
	lastX, lastY := w.GLFW.GetCursorPos()
	w.GLFW.SetCursorPosCallback(func(window *glfw.Window, x, y float64) {
		const radiansPerPixel = 0.008
		if window.GetMouseButton(glfw.MouseButtonLeft) == glfw.Press {
			s.orbit.Turn((lastX-x)*radiansPerPixel, (y-lastY)*radiansPerPixel)
		}
		lastX, lastY = x, y
	})
	w.GLFW.SetScrollCallback(func(_ *glfw.Window, _, steps float64) { s.orbit.Zoom(steps) })
	return s, nil
}

func (s *scene) Update(f *Frame, _ int) error {
	f.Camera, f.Draws, f.Materials = s.orbit.Camera(), s.Draws, s.Materials
	return nil
}
