package sim

import "github.com/resmgr/resmgr/internal/driver"

// execute runs a step. A texture's content lies tightly packed at the start of its range.
func (d *Driver) execute(s *step) {
	if d.noContent {
		blank(s)
		return
	}
	if s.pieces != nil {
		s.copyPieces()
		return
	}
	switch s.Kind {
	case driver.OpInit: // The texture keeps what its range held before.
	case driver.OpCopy:
		s.dst.block.copyFrom(s.dst.offset+s.DstOffset, &s.src.block.content, s.src.offset+s.SrcOffset, s.Size)
	case driver.OpUpload:
		eachRun(&s.Spec, s.Region, func(inTexture, inBuffer, size uint64) {
			s.dst.block.copyFrom(s.dst.offset+inTexture, &s.src.block.content, s.src.offset+s.SrcOffset+inBuffer, size)
		})
	case driver.OpDownload:
		if !s.Spec.Copyable() { // Only a pass could have filled it, and none runs here.
			s.dst.block.copyFrom(s.dst.offset+s.DstOffset, &content{}, 0, s.Region.Size(s.Spec.Format))
			return
		}
		eachRun(&s.Spec, s.Region, func(inTexture, inBuffer, size uint64) {
			s.dst.block.copyFrom(s.dst.offset+s.DstOffset+inBuffer, &s.src.block.content, s.src.offset+inTexture, size)
		})
	case driver.OpCopyTexture:
		shared := s.Spec.LevelOffset(int(max(s.SrcTop, s.DstTop)))
		from, to := shared-s.Spec.LevelOffset(int(s.SrcTop)), shared-s.Spec.LevelOffset(int(s.DstTop))
		s.dst.block.copyFrom(s.dst.offset+to, &s.src.block.content, s.src.offset+from, s.Spec.Size-shared)
	case driver.OpMips:
		for l := 1; l < int(s.Spec.Levels); l++ {
			d.scratch.filter(&s.Spec, l, s.dst)
		}
	}
}

// blank is all that a step does on a device with no content: the host must see zeros where it wrote.
func blank(s *step) {
	if s.Dst.Texture || s.Kind == driver.OpRelease || s.Kind == driver.OpAcquire || !s.dst.block.direct {
		return
	}
	size := s.Size
	if s.Kind == driver.OpDownload {
		size = s.Region.Size(s.Spec.Format)
	}
	s.dst.block.copyFrom(s.dst.offset+s.DstOffset, &content{}, 0, size)
}

// eachRun visits the pieces of a region that are unbroken both in the texture and tightly packed.
func eachRun(s *driver.Spec, g driver.Region, visit func(inTexture, inBuffer, size uint64)) {
	bw, bh, block := g.Plane.Of(s.Format).Block()
	pitch, height, _ := planeOf(s, g).Rows(s.Format)
	run, rows, slices := g.Rows(s.Format)
	if run == pitch {
		run, rows = run*rows, 1
	}
	// No texture has both layers and depth.
	firstRow := uint64(g.Layer+g.Z)*height + uint64(g.Y)/uint64(bh)
	start := s.LevelOffset(int(g.Level)) + firstRow*pitch + uint64(int(g.X)/bw*block)
	if g.Plane == driver.SecondPlane {
		start += s.Plane(int(g.Level), 0).Size(s.Format)
	}
	for slice := range slices {
		for row := range rows {
			visit(start+(slice*height+row)*pitch, (slice*rows+row)*run, run)
		}
	}
}
