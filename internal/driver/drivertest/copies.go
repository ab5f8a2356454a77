package drivertest

import (
	"fmt"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// A twin is a texture made from whole.From(top), and a model of its content.
type twin struct {
	driver.Object
	whole  driver.Spec
	top    int
	levels [][]byte // by the levels of whole
}

// newTwin returns a texture, and the operations that fill it.
func (r *rig) newTwin(whole driver.Spec, top int) (*twin, []driver.Op) {
	r.Helper()
	t := &twin{Object: r.place(whole.From(top)), whole: whole, top: top, levels: make([][]byte, whole.Levels)}
	ops := []driver.Op{initOp(t.Object, whole.From(top))}
	for l := top; l < len(t.levels); l++ {
		ops = append(ops, r.rewrite(t, l))
	}
	return t, ops
}

func (r *rig) rewrite(t *twin, level int) driver.Op {
	r.Helper()
	s := t.whole.From(t.top)
	g := s.Level(level - t.top)
	t.levels[level] = texels(s.Format, g)
	return r.upload(t.Object, s, g, t.levels[level])
}

func (t *twin) copyFrom(src *twin) driver.Op {
	first := max(t.top, src.top)
	copy(t.levels[first:], src.levels[first:])
	return driver.Op{Kind: driver.OpCopyTexture, Spec: t.whole, Src: src.Object, SrcTop: uint8(src.top), Dst: t.Object, DstTop: uint8(t.top)}
}

func (r *rig) holds(what string, t *twin, first ...driver.Op) {
	r.Helper()
	r.equal(what+" of "+describe(t.whole), slices.Concat(r.readLevels(t.Object, t.whole.From(t.top), first...)...), slices.Concat(t.levels...))
}

// copies checks that a copy changes the levels in common, and neither the others nor its source.
func (r *rig) copies(s driver.Spec, srcTop, dstTop int) {
	r.Helper()
	if max(srcTop, dstTop) >= int(s.Levels) {
		return
	}
	src, fillSrc := r.newTwin(s, srcTop)
	dst, fillDst := r.newTwin(s, dstTop)
	r.submit(slices.Concat(fillSrc, fillDst)...)
	what := fmt.Sprintf("a copy from top %d to top %d", srcTop, dstTop)
	r.holds(what, dst, dst.copyFrom(src))
	r.holds("the source of "+what, src)
	r.clear()
}

func testCopyShapes(r *rig) {
	for _, s := range append(r.allShapes(), used(flat(pixel.RGBA8, 9, 9, 0), driver.RenderTarget), used(flat(pixel.D16, 9, 9, 0), driver.RenderTarget)) {
		for _, tops := range [][2]int{{0, 0}, {1, 2}, {2, 0}} {
			r.copies(s, tops[0], tops[1])
		}
	}
}

// testCopyFormats has edge blocks in every level, and levels smaller than a block.
func testCopyFormats(r *rig) {
	for i, f := range pixel.Formats() {
		if s := flat(f, 15, 7, 0); s.Copyable() && r.supports(s) {
			r.copies(s, i%2, 1-i%2)
		}
	}
}

// testCopyOrder passes content to and fro in one submit, between writes to both ends.
func testCopyOrder(r *rig) {
	s := flat(pixel.RGBA8, 32, 16, 0)
	a, fillA := r.newTwin(s, 0)
	b, fillB := r.newTwin(s, 2)
	c, fillC := r.newTwin(s, 1)
	ops := slices.Concat(fillA, fillB, fillC)
	ops = append(ops, b.copyFrom(a), r.rewrite(a, 2), r.rewrite(b, 3), c.copyFrom(b), r.rewrite(b, 4))
	ops = append(ops, r.rewrite(c, 5), a.copyFrom(b), a.copyFrom(c), r.rewrite(c, 2))
	r.holds("the first", a, ops...)
	r.holds("the second", b)
	r.holds("the third", c)
}
