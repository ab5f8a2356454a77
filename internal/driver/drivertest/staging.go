package drivertest

import (
	"bytes"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
)

// A stage is a buffer at the start of mapped memory.
type stage struct {
	driver.Object
	r        *rig
	memory   driver.Memory
	size     uint64
	coherent bool
}

func (r *rig) hostTypes(s driver.Spec) []int {
	r.Helper()
	all := r.types(r.needs(s).Types, driver.HostVisible)
	if len(all) == 0 {
		r.Fatalf("no host-visible memory type takes %s", describe(s))
	}
	return all
}

func (r *rig) coherent(memoryType int) bool {
	return r.info.Types[memoryType].Flags&driver.HostCoherent != 0
}

// stage returns a staging buffer that holds data. It takes non-coherent memory
// where there is any, since that asks more of a driver.
func (r *rig) stage(data []byte) *stage {
	r.Helper()
	all := r.hostTypes(buffer(uint64(len(data)), 0))
	i := slices.IndexFunc(all, func(t int) bool { return !r.coherent(t) })
	return r.stageIn(all[max(i, 0)], data)
}

func (r *rig) stageIn(memoryType int, data []byte) *stage {
	r.Helper()
	spec := buffer(uint64(len(data)), 0)
	m := r.allocate(driver.Request{Type: memoryType, Size: r.needs(spec).Size, Map: true})
	s := &stage{Object: r.create(spec, m, 0), r: r, memory: m, size: spec.Size, coherent: r.coherent(memoryType)}
	s.write(data)
	return s
}

// blank returns a staging buffer for results.
func (r *rig) blank(size uint64) *stage {
	r.Helper()
	return r.stage(filler(size))
}

// filler is what a result holds where nothing was written.
func filler(size uint64) []byte { return bytes.Repeat([]byte{0xA5}, int(size)) }

func (s *stage) write(data []byte) {
	s.r.Helper()
	copy(s.memory.Mapped, data)
	if !s.coherent {
		s.r.must(s.r.d.Flush(s.memory, 0, uint64(len(s.memory.Mapped))), "Flush")
	}
}

func (s *stage) read() []byte {
	s.r.Helper()
	if !s.coherent {
		s.r.must(s.r.d.Invalidate(s.memory, 0, uint64(len(s.memory.Mapped))), "Invalidate")
	}
	return bytes.Clone(s.memory.Mapped[:s.size])
}

func copyOp(dst driver.Object, dstOffset uint64, src driver.Object, srcOffset, size uint64) driver.Op {
	return driver.Op{Kind: driver.OpCopy, Src: src, SrcOffset: srcOffset, Dst: dst, DstOffset: dstOffset, Size: size}
}

// upload returns the operation that fills a region with data.
func (r *rig) upload(o driver.Object, s driver.Spec, g driver.Region, data []byte) driver.Op {
	r.Helper()
	lead := leadIn(s)
	src := r.stage(append(filler(lead), data...))
	return driver.Op{Kind: driver.OpUpload, Src: src.Object, SrcOffset: lead, Dst: o, Spec: s, Region: g}
}

// download returns the operation that reads a region, and a function that
// gives its result once it has run.
func (r *rig) download(o driver.Object, s driver.Spec, g driver.Region) (driver.Op, func() []byte) {
	r.Helper()
	lead, size := leadIn(s), g.Size(s.Format)
	dst := r.blank(lead + size + lead)
	op := driver.Op{Kind: driver.OpDownload, Src: o, Dst: dst.Object, DstOffset: lead, Spec: s, Region: g}
	return op, func() []byte {
		r.Helper()
		all := dst.read()
		r.equal("around a download of "+describe(s), slices.Concat(all[:lead], all[lead+size:]), filler(2*lead))
		return defined(s.Format, all[lead:lead+size])
	}
}

// leadIn is the least buffer offset, other than zero, of an upload or download.
func leadIn(s driver.Spec) uint64 {
	_, _, block := s.Format.Block()
	n := uint64(block)
	for n%4 != 0 {
		n += uint64(block)
	}
	return n
}

func initOp(o driver.Object, s driver.Spec) driver.Op {
	return driver.Op{Kind: driver.OpInit, Dst: o, Spec: s}
}

// fill returns the operations that start a new resource with content of its
// own, and a function that reads all of it back and compares.
func (r *rig) fill(o driver.Object, s driver.Spec) ([]driver.Op, func()) {
	r.Helper()
	if s.Shape == driver.Buffer {
		want := noise(s.Size)
		return []driver.Op{copyOp(o, 0, r.stage(want).Object, 0, s.Size)}, func() {
			r.Helper()
			r.equal(describe(s), r.readBuffer(o, s.Size), want)
		}
	}
	ops := []driver.Op{initOp(o, s)}
	var want []byte
	for l := range int(s.Levels) {
		data := texels(s.Format, s.Level(l))
		ops = append(ops, r.upload(o, s, s.Level(l), data))
		want = append(want, data...)
	}
	return ops, func() {
		r.Helper()
		r.equal(describe(s), slices.Concat(r.readLevels(o, s)...), want)
	}
}

func (r *rig) roundTrip(o driver.Object, s driver.Spec) {
	r.Helper()
	ops, check := r.fill(o, s)
	r.submit(ops...)
	check()
}

func (r *rig) readBuffer(o driver.Object, size uint64) []byte {
	r.Helper()
	dst := r.blank(size)
	r.run(copyOp(dst.Object, 0, o, 0, size))
	return dst.read()
}

// readLevels returns every level, in one submit that starts with first.
func (r *rig) readLevels(o driver.Object, s driver.Spec, first ...driver.Op) [][]byte {
	r.Helper()
	ops := slices.Clone(first)
	var results []func() []byte
	for l := range int(s.Levels) {
		op, result := r.download(o, s, s.Level(l))
		ops, results = append(ops, op), append(results, result)
	}
	r.run(ops...)
	var levels [][]byte
	for _, result := range results {
		levels = append(levels, result())
	}
	return levels
}
