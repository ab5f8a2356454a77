package main

import (
	"fmt"

	"github.com/resmgr/resmgr/handles"
)

func unload(name string) { fmt.Println("  unloading", name) }

func ownership() {
	sounds := handles.Store[string]{CleanUp: unload, TraceReleases: true}
	first := sounds.Add("waves")
	second := must(sounds.Retain(first)) // shared
	weak := first                        // a copy owns nothing
	check(sounds.Release(first))
	fmt.Printf("One of two owners has released, and the other still has %q.\n", must(sounds.Get(second)))
	_, err := sounds.Get(weak)
	mistake("Using a weak copy of the released handle", err)

	moved := must(sounds.Move(second)) // unique
	mistake("Releasing a handle that was moved", sounds.Release(second))
	fmt.Println("Releasing the last handle:")
	check(sounds.Release(moved))

	slots := handles.Indices{Limit: 16}
	slot := must(slots.Alloc())
	check(slots.Free(slot))
	mistake("Freeing a bare index twice", slots.Free(slot))
}

func scopes() {
	assets := handles.Store[string]{CleanUp: unload}
	level := handles.NewScope("harbor")
	check(level.Hold(assets.Owned(assets.Add("the harbor's music"))))

	room := level.Nest("lighthouse")
	mesh, material := assets.Owned(assets.Add("the lamp's mesh")), assets.Owned(assets.Add("the lamp's material"))
	check(room.Hold(mesh))
	check(handles.Adopt(mesh, material))
	mistake("Making a parent the child of its child", handles.Adopt(material, mesh))

	fmt.Println("Ending the level ends its room, and the mesh takes its material along:")
	check(level.End())
}
