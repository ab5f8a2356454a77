//go:build cgo

// Streaming flies through a generated world that is larger than the vram budget,
// and shows by colour what is resident. See docs/examples.md.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/go-gl/glfw/v3.3/glfw"
	"github.com/spf13/pflag"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/examples/internal/glrender"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/examples/internal/vkrender"
	"github.com/resmgr/resmgr/examples/internal/world"
)

const (
	reach        = 16 // rows
	rowsPerFrame = 0.04
)

func main() {
	f := flight{scale: 4, colors: true}
	p := viewer.Program{
		// Creating a texture reads all of it, so a world for a whole GPU is slow to start.
		DefaultProfile: budget.Profile{Name: "streaming", VRAM: budget.Budget{Limit: 256 << 20}},
		NewRenderer:    renderers["vulkan"],
		NewContent:     f.start,
	}
	pflag.Func("api", "draw with this `API`: vulkan (the default) or opengl", func(name string) error {
		if p.NewRenderer = renderers[name]; p.NewRenderer == nil {
			return errors.New("want vulkan or opengl")
		}
		return nil
	})
	pflag.Func("world", "make the world `N` times the vram budget (default 4)", func(text string) error {
		if _, err := fmt.Sscanf(text+"\n", "%g\n", &f.scale); err != nil || !(f.scale > 0 && f.scale <= 64) {
			return errors.New("want a number above 0 and at most 64")
		}
		return nil
	})
	pflag.BoolVar(&f.colors, "colors", true, "tint the tiles by what is resident; the key C switches it")
	p.Main()
}

var renderers = map[string]func() viewer.Renderer{
	"vulkan": func() viewer.Renderer { return vkrender.New() },
	"opengl": glrender.New,
}

// flight is the program's viewer.Content.
type flight struct {
	*world.World
	window         *viewer.Window
	scale, flown   float64
	colors, paused bool
	traffic        traffic
}

func (f *flight) start(w *viewer.Window, _ []string) (_ viewer.Content, err error) {
	vram, _ := w.Manager.Budgets()
	bytes := f.scale * float64(vram.Limit)
	fmt.Fprintf(os.Stderr, "Generating %.0f MiB of textures for a vram budget of %d MiB.\n", bytes/mib, vram.Limit/mib)
	if f.World, err = world.New(w.Manager, uint64(bytes), reach); err != nil {
		return nil, err
	}
	f.window = w
	w.GLFW.SetKeyCallback(func(_ *glfw.Window, key glfw.Key, _ int, action glfw.Action, _ glfw.ModifierKey) {
		switch {
		case action != glfw.Press:
		case key == glfw.KeyC:
			f.colors = !f.colors
		case key == glfw.KeySpace:
			f.paused = !f.paused
		}
	})
	return f, nil
}

// Update flies by frames and not by time, so that --frames always ends at the same place.
func (f *flight) Update(frame *viewer.Frame, _ int) error {
	if !f.paused {
		f.flown += rowsPerFrame
	}
	tint := tintOf
	if !f.colors {
		tint = nil
	}
	width, height := f.window.Size()
	return f.View(frame, f.flown, min(width, height), tint)
}
