//go:build cgo

package gl

import (
	"unsafe"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// span is the bytes from an offset on: of a buffer, or with name 0, of ram.
type span struct {
	name   uint32
	offset uint64
	ram    []byte
}

func (d *Driver) span(o driver.Object, offset uint64) span {
	if o.Handle >= firstUnnamed {
		return span{offset: o.Offset + offset, ram: d.blocks[o.Handle]}
	}
	return span{name: uint32(o.Handle), offset: o.Offset + offset}
}

func (s span) skip(n uint64) span {
	s.offset += n
	return s
}

// address is the last argument of a pixel transfer.
func (s span) address() uintptr {
	return uintptr(unsafe.Pointer(unsafe.SliceData(s.ram))) + uintptr(s.offset)
}

func (d *Driver) execute(ops []driver.Op) error {
	for i := range ops {
		if ops[i].Region.Plane == driver.SecondPlane && d.formats[pixel.S8] == nil {
			return d.unsupported("reading the stencil, which takes OpenGL 4.4 or ARB_texture_stencil8")
		}
	}
	if err := d.begin(); err != nil {
		return err
	}
	if d.can.images {
		// OpenGL orders everything by itself but what shaders store.
		gl.MemoryBarrier(gl.BUFFER_UPDATE_BARRIER_BIT | gl.PIXEL_BUFFER_BARRIER_BIT | gl.TEXTURE_UPDATE_BARRIER_BIT |
			gl.TEXTURE_FETCH_BARRIER_BIT | gl.FRAMEBUFFER_BARRIER_BIT)
	}
	for i := range ops {
		switch op := &ops[i]; op.Kind {
		case driver.OpCopy:
			d.copy(d.span(op.Dst, op.DstOffset), d.span(op.Src, op.SrcOffset), op.Size)
		case driver.OpUpload:
			d.upload(op)
		case driver.OpDownload:
			d.download(op)
		case driver.OpCopyTexture:
			d.copyTexture(op)
		case driver.OpMips:
			d.generateMips(op.Dst, &op.Spec)
		}
	}
	return d.end("transferring content")
}

func (d *Driver) copy(dst, src span, size uint64) {
	if src.name != 0 {
		d.state.bindBuffer(gl.COPY_READ_BUFFER, src.name)
	}
	if dst.name != 0 {
		d.state.bindBuffer(gl.COPY_WRITE_BUFFER, dst.name)
	}
	switch {
	case src.name != 0 && dst.name != 0:
		gl.CopyBufferSubData(gl.COPY_READ_BUFFER, gl.COPY_WRITE_BUFFER, int(src.offset), int(dst.offset), int(size))
	case src.name != 0:
		gl.GetBufferSubData(gl.COPY_READ_BUFFER, int(src.offset), int(size), unsafe.Pointer(&dst.ram[dst.offset]))
	case dst.name != 0:
		gl.BufferSubData(gl.COPY_WRITE_BUFFER, int(dst.offset), int(size), unsafe.Pointer(&src.ram[src.offset]))
	default:
		copy(dst.ram[dst.offset:], src.ram[src.offset:][:size])
	}
}

// scratch makes a buffer for one operation. OpenGL keeps it, once deleted, for as long as the GPU needs it.
func (d *Driver) scratch(size uint64, hint uint32) span {
	name := d.state.generate(gl.GenBuffers)
	d.state.bindBuffer(gl.COPY_WRITE_BUFFER, name)
	gl.BufferData(gl.COPY_WRITE_BUFFER, int(size), nil, hint)
	return span{name: name}
}

// depthShift is how many bytes later a format's content lies in OpenGL's layout.
// D24 has its unused byte last, and OpenGL has the stencil first, so one copy
// that is off by a byte converts every texel.
func depthShift(f pixel.Format) uint64 {
	if f == pixel.D24 {
		return 1
	}
	return 0
}

func (d *Driver) upload(op *driver.Op) {
	format, src := op.Spec.Format, d.span(op.Src, op.SrcOffset)
	if shift := depthShift(format); shift != 0 {
		size := op.Region.Size(format)
		shifted := d.scratch(size+shift, gl.STREAM_READ)
		defer d.state.deleteBuffer(shifted.name)
		d.copy(shifted.skip(shift), src, size)
		src = shifted
	}
	d.state.bindTexture(op.Dst.Layout, uint32(op.Dst.Handle))
	d.state.unpackFrom(src.name)
	for image, g := range images(op.Dst.Layout, op.Region) {
		size := g.Size(format)
		texSubImage(image, g, d.formats[format], size, src.address())
		src = src.skip(size)
	}
}

func (d *Driver) download(op *driver.Op) {
	format, dst := op.Region.Plane.Of(op.Spec.Format), d.span(op.Dst, op.DstOffset)
	region := op.Region
	region.Plane = driver.AllPlanes // as format is now the plane's own
	f, name, target := d.formats[format], uint32(op.Src.Handle), op.Src.Layout
	shift := depthShift(format)
	if d.can.textureSubImage && shift == 0 && target != gl.TEXTURE_CUBE_MAP {
		d.state.packInto(dst.name)
		getTextureSubImage(name, region, f, region.Size(format), dst.address())
		return
	}
	d.state.bindTexture(target, name)
	whole := op.Spec.Level(int(op.Region.Level))
	if target == gl.TEXTURE_CUBE_MAP {
		whole.Layers = 1
	}
	for image, g := range images(target, region) {
		if g == whole && shift == 0 {
			d.state.packInto(dst.name)
			getTexImage(image, g.Level, f, dst.address())
		} else {
			all := d.scratch(whole.Size(format)+shift, gl.STREAM_READ)
			d.state.packInto(all.name)
			getTexImage(image, g.Level, f, 0)
			d.crop(dst, all.skip(shift), g, whole, format)
			d.state.deleteBuffer(all.name)
		}
		dst = dst.skip(g.Size(format))
	}
}

// crop copies a region out of the content of its whole level.
func (d *Driver) crop(dst, level span, g, whole driver.Region, f pixel.Format) {
	blockWidth, blockHeight, blockBytes := f.Block()
	pitch, height, _ := whole.Rows(f)
	run, rows, slices := g.Rows(f)
	if run == pitch {
		run, rows = run*rows, 1
	}
	level = level.skip(uint64(int(g.Y)/blockHeight)*pitch + uint64(int(g.X)/blockWidth*blockBytes))
	for slice := range slices {
		for row := range rows {
			d.copy(dst, level.skip(((uint64(g.Layer+g.Z)+slice)*height+row)*pitch), run)
			dst = dst.skip(run)
		}
	}
}
