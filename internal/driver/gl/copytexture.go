//go:build cgo

package gl

import (
	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr/internal/driver"
)

func (d *Driver) copyTexture(op *driver.Op) {
	first := int(max(op.SrcTop, op.DstTop))
	if !d.can.copyImage {
		d.copyThroughBuffer(op, first)
		return
	}
	for level := first; level < int(op.Spec.Levels); level++ {
		g := op.Spec.Level(level)
		gl.CopyImageSubData(
			uint32(op.Src.Handle), op.Src.Layout, int32(level-int(op.SrcTop)), 0, 0, 0,
			uint32(op.Dst.Handle), op.Dst.Layout, int32(level-int(op.DstTop)), 0, 0, 0,
			int32(g.Width), int32(g.Height), int32(g.Depth*g.Layers))
	}
}

// copyThroughBuffer passes each level through a pixel buffer, which the host never reads or waits for.
// Unlike a blit, that serves formats that cannot be rendered to.
func (d *Driver) copyThroughBuffer(op *driver.Op, first int) {
	name := d.scratch(op.Spec.Level(first).Size(op.Spec.Format), gl.STREAM_COPY).name
	defer d.state.deleteBuffer(name)
	between := driver.Object{Handle: uint64(name)}
	down := driver.Op{Src: op.Src, Dst: between, Spec: op.Spec.From(int(op.SrcTop))}
	up := driver.Op{Src: between, Dst: op.Dst, Spec: op.Spec.From(int(op.DstTop))}
	for level := first; level < int(op.Spec.Levels); level++ {
		down.Region, up.Region = down.Spec.Level(level-int(op.SrcTop)), up.Spec.Level(level-int(op.DstTop))
		d.download(&down)
		d.upload(&up)
	}
}
