package drivertest

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// testBufferOrder puts every hazard between buffers into one submit.
func testBufferOrder(r *rig) {
	const n = 4096
	a, b := r.place(buffer(n, driver.Vertex)), r.place(buffer(n, driver.Storage))
	first, second, third := noise(n), noise(n), noise(n)
	out := r.blank(3 * n)
	r.run(
		copyOp(a, 0, r.stage(first).Object, 0, n),
		copyOp(a, 1000, r.stage(second).Object, 0, 2000), // write after write
		copyOp(b, 0, a, 0, n),                            // read after write
		copyOp(a, 0, r.stage(third).Object, 0, n),        // write after read
		copyOp(out.Object, 0, b, 0, n),
		copyOp(out.Object, n, b, 0, n),
		copyOp(out.Object, n, a, 0, n),
		copyOp(out.Object, 2*n, out.Object, 0, n),
	)
	copy(first[1000:], second[:2000])
	r.equal("a chain of copies", out.read(), slices.Concat(first, third, first))

	// A driver that merges copies between the same two buffers must still keep their order.
	src := r.stage(second)
	var ops []driver.Op
	for i := range uint64(200) {
		ops = append(ops, copyOp(a, i*7, src.Object, i*13, 100))
		copy(third[i*7:], second[i*13:][:100])
	}
	r.submit(ops...)
	r.equal("overlapping copies", r.readBuffer(a, n), third)
}

func testTextureOrder(r *rig) {
	s := filtered(flat(pixel.RGBA8, 16, 16, 2))
	a, b, between := r.place(s), r.place(s), r.place(buffer(1024, driver.Storage))
	whole := s.Level(0)
	part := driver.Region{Layers: 1, X: 3, Y: 2, Width: 9, Height: 5, Depth: 1}
	base, patch, grey, last := noise(1024), texels(s.Format, part), bytes.Repeat([]byte{77}, 1024), noise(1024)
	early, earlyResult := r.download(a, s, whole)
	moved, movedResult := r.download(b, s, whole)
	got := r.readLevels(a, s,
		initOp(a, s),
		r.upload(a, s, whole, base),
		r.upload(a, s, part, patch),
		early,
		driver.Op{Kind: driver.OpDownload, Src: a, Dst: between, Spec: s, Region: whole},
		initOp(b, s),
		driver.Op{Kind: driver.OpUpload, Src: between, Dst: b, Spec: s, Region: whole},
		moved,
		r.upload(a, s, whole, grey),
		r.upload(a, s, s.Level(1), noise(256)),
		driver.Op{Kind: driver.OpMips, Dst: a, Spec: s},
		r.upload(a, s, whole, last),
	)
	paste(base, s, part, patch)
	r.equal("a read between writes", earlyResult(), base)
	r.equal("a texture copied through a buffer", movedResult(), base)
	r.equal("the last write", got[0], last)
	r.near(s, 1, got[1], grey[:256])
}

func (r *rig) completed() uint64 {
	r.Helper()
	n, err := r.d.Completed()
	r.must(err, "Completed")
	if n > r.serial {
		r.Fatalf("Completed is %d after %d submits", n, r.serial)
	}
	return n
}

func testSerials(r *rig) {
	seen := r.completed()
	for range 100 {
		r.submit()
		n := r.completed()
		if n < seen {
			r.Fatalf("Completed went from %d back to %d", seen, n)
		}
		seen = n
	}
	for _, serial := range []uint64{50, 99, 100} {
		r.must(r.d.Wait(serial, patience), "Wait")
		if n := r.completed(); n < serial {
			r.Errorf("Completed is %d after waiting for %d", n, serial)
		}
	}
	r.must(r.d.Wait(1, 0), "Wait for a serial long reached")

	// Polling alone must do: later fences stand for the frames that a program goes on to draw.
	want := noise(64)
	out := r.blank(64)
	serial := r.submit(copyOp(out.Object, 0, r.stage(want).Object, 0, 64))
	for start := time.Now(); r.completed() < serial; time.Sleep(time.Millisecond) {
		if time.Since(start) > patience {
			r.Fatalf("serial %d was never reached", serial)
		}
		r.submit()
	}
	r.equal("a result found by polling", out.read(), want)
}

// testSubmitOrder keeps many submits in flight, all made from one slice that it then spoils.
func testSubmitOrder(r *rig) {
	const n, count = 256, 40
	want := noise(n * count)
	src, out, o := r.stage(want), r.blank(n*count), r.place(buffer(n, driver.Uniform))
	ops := make([]driver.Op, 1)
	for i := range uint64(count) {
		ops[0] = copyOp(o, 0, src.Object, i*n, n)
		r.submit(ops...)
		ops[0] = copyOp(out.Object, i*n, o, 0, n)
		r.submit(ops...)
		clear(ops)
	}
	r.run()
	r.equal(fmt.Sprintf("%d submits through one buffer", 2*count), out.read(), want)
}
