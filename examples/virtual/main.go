//go:build cgo

// Virtual flies over 16 GiB of generated texels in 64 MiB, on Vulkan or OpenGL,
// and shows by colour which level is resident. See docs/examples.md.
//
// Start with flight.go, which has the frame, and shaders/flight.glsl.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-gl/glfw/v3.3/glfw"
	"github.com/spf13/pflag"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/examples/internal/viewer"
)

// The flight goes by frames and not by time, so that --frames always ends at the same place.
const distancePerFrame = 0.0003

const defaultBudget = 64 << 20

var defaults = config{api: "vulkan", path: "sparse", across: 4, texels: 16384, anisotropy: 2, tints: true}

func main() {
	c := defaults
	p := viewer.Program{DefaultProfile: budget.Profile{Name: "virtual", VRAM: budget.Budget{Limit: defaultBudget}}}
	p.Run = func(o viewer.Options) error {
		c.Options = o
		return run(&p, c)
	}
	pflag.BoolVar(&c.headless, "headless", false, "draw with no window or display; it needs --frames")
	pflag.BoolVar(&c.tints, "tints", c.tints, "tint the land by the level that is resident; the key C switches it")
	choice(&c.api, "api", "draw with this `API`", "vulkan", "opengl")
	choice(&c.path, "path", "keep tiles in this `WAY`; what cannot be sparse takes the atlas, and whole does not stream", "sparse", "atlas", "whole")
	choice(&c.across, "world", "make the land of `N` by N textures", 1, 2, 4, 8)
	choice(&c.texels, "texels", "make each texture `N` texels square", 512, 1024, 2048, 4096, 8192, 16384)
	choice(&c.anisotropy, "anisotropy", "take at most `N` taps on a slant", 1, 2, 4, 8, 16)
	p.Main()
}

// choice defines a flag that takes one of a few values.
func choice[T string | int](value *T, name, usage string, allowed ...T) {
	var texts []string
	for _, v := range allowed {
		texts = append(texts, fmt.Sprint(v))
	}
	list := strings.Join(texts, ", ")
	pflag.Func(name, fmt.Sprintf("%s: %s (default %v)", usage, list, *value), func(text string) error {
		i := slices.Index(texts, text)
		if i < 0 {
			return errors.New("want one of " + list)
		}
		*value = allowed[i]
		return nil
	})
}

func run(p *viewer.Program, c config) (err error) {
	if c.headless && p.Frames == 0 {
		return errors.New("--headless needs --frames, since there is no window to close")
	}
	f, err := open(c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.close()) }()
	if err := f.makeLand(plot.paint); err != nil {
		return err
	}
	vram, _ := f.m.Budgets()
	side := uint64(c.across * c.texels)
	fmt.Fprintf(os.Stderr, "%s\nThe land has %d MiB of texels at level 0, and the vram budget is %d MiB.\n", f.name, side*side*4>>20, vram.Limit>>20)

	paused := false
	if !c.headless {
		f.screen.GLFW.SetKeyCallback(func(_ *glfw.Window, key glfw.Key, _ int, action glfw.Action, _ glfw.ModifierKey) {
			switch {
			case action != glfw.Press:
			case key == glfw.KeyC:
				f.tints = !f.tints
			case key == glfw.KeySpace:
				paused = !paused
			}
		})
	}
	var flown float64
	for n := 0; (p.Frames == 0 || n < p.Frames) && (c.headless || f.screen.Poll()); n++ {
		if n > 0 && !paused {
			flown += distancePerFrame
		}
		if err := f.fly(flown); err != nil {
			return err
		}
	}
	if p.Screenshot != "" {
		picture, err := f.settle(f.view(flown))
		if err != nil {
			return err
		}
		if err := p.WriteScreenshot(picture); err != nil {
			return err
		}
	}
	fmt.Fprintf(os.Stderr, "Uploaded %d MiB. Of %d textures, %d were drawn with sparse binding.\n", f.m.Snapshot().Transfers.Uploaded>>20, len(f.plots), len(f.sparse))
	return nil
}
