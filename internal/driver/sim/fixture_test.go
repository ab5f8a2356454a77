package sim

import (
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
	"github.com/resmgr/resmgr/pixel"
)

// Memory types of the default layout, and of mali-g52.
const (
	vram, system, window = 0, 1, 3
	maliCached, maliLazy = 1, 2
)

type fixture struct {
	*Driver
	tb testing.TB
}

// open leaves it to the test to look at what Close returns.
func open(tb testing.TB, o Options) fixture {
	tb.Helper()
	d, err := Open(o)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = d.Close() })
	return fixture{d, tb}
}

func (f fixture) ok(err error) {
	if err != nil {
		f.tb.Helper()
		f.tb.Fatal(err)
	}
}

func (f fixture) block(memoryType int, size uint64) driver.Memory {
	m, err := f.Allocate(driver.Request{Type: memoryType, Size: size, Map: f.info.Types[memoryType].Flags&visible != 0})
	f.ok(err)
	return m
}

func (f fixture) size(s driver.Spec) uint64 {
	n, err := f.Needs(s)
	f.ok(err)
	return n.Size
}

func (f fixture) at(s driver.Spec, in driver.Memory, offset uint64) driver.Object {
	o, err := f.Create(s, in, offset, f.size(s))
	f.ok(err)
	return o
}

// alone makes a resource that fills a block.
func (f fixture) alone(s driver.Spec, memoryType int) (driver.Object, driver.Memory) {
	m := f.block(memoryType, f.size(s))
	return f.at(s, m, 0), m
}

func (f fixture) submit(ops ...driver.Op) uint64 {
	serial, err := f.Submit(ops)
	f.ok(err)
	return serial
}

func buffer(size uint64) driver.Spec { return driver.Spec{Size: size} }

func flat(format pixel.Format, width, height, levels int) driver.Spec {
	return drivertest.Texture(driver.Flat, format, width, height, 1, levels)
}

func with[T any](v T, change func(*T)) T {
	change(&v)
	return v
}

func copyOp(dst, src driver.Object, size uint64) driver.Op {
	return driver.Op{Kind: driver.OpCopy, Dst: dst, Src: src, Size: size}
}

func initOp(o driver.Object, s driver.Spec) driver.Op {
	return driver.Op{Kind: driver.OpInit, Dst: o, Spec: s}
}

func upload(dst, src driver.Object, s driver.Spec) driver.Op {
	return driver.Op{Kind: driver.OpUpload, Dst: dst, Src: src, Spec: s, Region: s.Level(0)}
}

func download(dst, src driver.Object, s driver.Spec, level int) driver.Op {
	return driver.Op{Kind: driver.OpDownload, Dst: dst, Src: src, Spec: s, Region: s.Level(level)}
}
