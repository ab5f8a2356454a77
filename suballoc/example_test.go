package suballoc_test

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/suballoc"
)

func Example() {
	block := suballoc.NewTLSF(1 << 20)
	vertices, _ := block.Alloc(1200, 12)
	uniforms, _ := block.Alloc(64, 256)
	fmt.Println("offsets:", vertices.Offset, uniforms.Offset)

	_, ok := block.Alloc(1<<20, 1)
	fmt.Println("room for 1 MiB:", ok)

	fmt.Println("free:", block.Free(vertices))
	fmt.Println("double free caught:", errors.Is(block.Free(vertices), suballoc.ErrBadFree))
	// Output:
	// offsets: 0 1280
	// room for 1 MiB: false
	// free: <nil>
	// double free caught: true
}

func ExamplePool() {
	pool := suballoc.NewPool(256, 2)
	for range 3 {
		r, ok := pool.Alloc(200, 64)
		fmt.Println(r.Offset, ok)
	}
	// Output:
	// 0 true
	// 256 true
	// 0 false
}
