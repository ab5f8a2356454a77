package main

import (
	"fmt"

	"github.com/resmgr/resmgr/host"
)

type vertex struct{ X, Y, Z float32 }

// An enemy's string is a Go pointer, so it must stay where the garbage collector can see it.
type enemy struct {
	Name   string
	Health int
}

func typed() {
	a := must(host.NewHeap(4096, host.Options{Name: "meshes"}))
	center, triangle := must(host.New[vertex](a)), must(host.Slice[vertex](a, 3))
	center.Y, triangle[1].X = 2, 1
	fmt.Printf("The vertex %v and the triangle %v take %d bytes.\n", *center, triangle, a.Stats().Used)
	_, err := host.New[enemy](a)
	mistake("A type with a Go pointer", err)
	check(host.Destroy(a, center))
	check(host.DestroySlice(a, triangle))
	check(a.Close())
}

func containers() {
	pool := must(host.NewPool(10, func(e *enemy) { fmt.Println("  cleaning up", e.Name) }, host.Options{Name: "enemies"}))
	orc := must(pool.Add(enemy{"orc", 30}))
	must(pool.Get(orc)).Health -= 5
	fmt.Printf("The pool holds %+v. Releasing it:\n", *must(pool.Get(orc)))
	check(pool.Release(orc))
	check(pool.Close())

	dense := must(host.NewDense[enemy](10, host.Options{Name: "crowd"}))
	rat, bat, imp := must(dense.Insert(enemy{"rat", 1})), must(dense.Insert(enemy{"bat", 2})), must(dense.Insert(enemy{"imp", 3}))
	fmt.Printf("A dense table is one slice: %v.\n", dense.Values())
	must(dense.Remove(rat))
	fmt.Printf("Without the rat it is %v, and the imp's handle still finds %v.\n", dense.Values(), *must(dense.Get(imp)))
	must(dense.Remove(bat))
	must(dense.Remove(imp))
	check(dense.Close())
}
