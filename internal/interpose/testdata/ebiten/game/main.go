// Game makes a texture in each way that Ebitengine has, and then does what its argument says.
package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/internal/atlas"
	"github.com/hajimehoshi/ebiten/v2/internal/graphicscommand"
)

func load() {
	ebiten.NewImage(30, 30, atlas.Alone).Use() // @helper
}

func foreign() {
	graphicscommand.TexImage(16, 16) // @foreign
}

// descend makes an image at each depth, so that some prologue finds the stack full.
func descend(depth int) {
	if i := ebiten.NewImage(1, depth, atlas.FitsAtlas); i.Width != 1 || i.Height != depth || i.Place != atlas.FitsAtlas {
		panic(fmt.Sprint("at depth ", depth, " the arguments came as ", *i))
	}
	if depth > 1 {
		descend(depth - 1)
	}
}

// crowd makes more notes than the queue holds, from goroutines that are profiled, preempted and scanned.
func crowd() {
	if err := pprof.StartCPUProfile(io.Discard); err != nil {
		panic(err)
	}
	defer pprof.StopCPUProfile()
	for range 10 {
		var all sync.WaitGroup
		for range 50 {
			all.Go(func() { descend(200) })
		}
		graphicscommand.Flush()
		runtime.GC()
		all.Wait()
	}
}

func main() {
	early := ebiten.NewImage(20, 20, atlas.Alone) // @early
	if os.Args[1] == "unused" {
		graphicscommand.Foreign(foreign)
		graphicscommand.Flush()
		return
	}
	early.Use()
	load()
	load()
	atlas.BeginFrame()
	ebiten.NewImage(640, 480, atlas.Window).Use()
	ebiten.NewImage(5, 5, atlas.FitsAtlas).Use()
	starts := ebiten.NewImage(6, 6, atlas.StartsAtlas) // @starts
	grows := ebiten.NewImage(7, 7, atlas.GrowsAtlas)   // @grows
	grows.Use()
	starts.Use()
	one := ebiten.NewImage(100, 50, atlas.Alone)
	ebiten.NewImage(100, 50, atlas.Alone)
	one.Use() // @used
	ebiten.NewImage(50, 25, atlas.Alone)
	one.Shrink() // @mipmap
	graphicscommand.Flush()

	switch os.Args[1] {
	case "crowd":
		crowd()
	case "flood":
		for range 70_000 {
			ebiten.NewImage(1, 1, atlas.Alone)
		}
	case "foreign":
		graphicscommand.Foreign(foreign)
	case "unnoted":
		graphicscommand.Unnoted(16, 16)
	}
	ebiten.NewImage(1000, 1000, atlas.Alone).Use() // @last
	graphicscommand.Flush()
	fmt.Println(atlas.Page.Area)
}
