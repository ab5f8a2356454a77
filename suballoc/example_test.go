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

func ExampleSlotPool() {
	pool := suballoc.NewSlotPool(256, 2)
	for range 3 {
		r, ok := pool.Alloc(200, 64)
		fmt.Println(r.Offset, ok)
	}
	// Output:
	// 0 true
	// 256 true
	// 0 false
}

func ExampleLinear() {
	ring := suballoc.NewLinear(1000)
	oldest, _ := ring.Alloc(400, 1)
	newer, _ := ring.Alloc(400, 1)
	fmt.Println(ring.Free(oldest))
	wrapped, _ := ring.Alloc(400, 1)
	fmt.Println(newer.Offset, wrapped.Offset)
	// Output:
	// <nil>
	// 400 0
}

func ExamplePlan() {
	offsets, size, err := suballoc.Plan([]suballoc.Item{
		{Size: 8 << 20, Align: 65536, Start: 0, End: 2}, // the G-buffer
		{Size: 4 << 20, Align: 65536, Start: 1, End: 4}, // the lit scene
		{Size: 2 << 20, Align: 65536, Start: 2, End: 4}, // bloom
	})
	fmt.Println(size>>20, "MiB; bloom reuses the G-buffer:", offsets[2] == offsets[0], err)
	// Output: 12 MiB; bloom reuses the G-buffer: true <nil>
}
