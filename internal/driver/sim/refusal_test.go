package sim

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
	"github.com/resmgr/resmgr/pixel"
)

func wantRefusal(t *testing.T, from string, err error, want string) {
	t.Helper()
	if !errors.Is(err, ErrMisuse) || !strings.Contains(err.Error(), want) {
		t.Errorf("%s returned %v, want a refusal that says %q", from, err, want)
	}
}

// refused checks that a misuse is both returned and kept for Close.
func refused(t *testing.T, layout, want string, misuse func(fixture) error) {
	t.Helper()
	f := open(t, Options{Layout: layout, Latency: 2})
	wantRefusal(t, "the call", misuse(f), want)
	wantRefusal(t, "Close", f.Close(), want)
}

func TestRefusedRequests(t *testing.T) {
	for _, c := range []struct {
		layout, want string
		req          driver.Request
	}{
		{"", "no memory type 4", driver.Request{Type: 4, Size: 1}},
		{"", "no memory type -1", driver.Request{Type: -1, Size: 1}},
		{"", "size is zero", driver.Request{}},
		{"", "not host-visible", driver.Request{Size: 1, Map: true}},
		{"", "maxMemoryAllocationSize", driver.Request{Size: 4<<30 + 1}},
		{"", "all of heap 2", driver.Request{Type: window, Size: 256<<20 + 1}},
		{"steam-deck", "device feature", driver.Request{Type: 7, Size: 1}},
		{"intel-iris-xe", "device feature", driver.Request{Type: 3, Size: 1}},
	} {
		refused(t, c.layout, c.want, func(f fixture) error {
			_, err := f.Allocate(c.req)
			return err
		})
	}
	refused(t, "", "maxMemoryAllocationCount", func(f fixture) error {
		for range 4096 {
			f.block(vram, 1)
		}
		_, _, err := f.CreateDedicated(buffer(16), driver.Request{Size: 16})
		return err
	})
	for want, req := range map[string]driver.Request{"exactly 16 bytes": {Size: 32}, "memory type -1": {Type: -1, Size: 16}} {
		refused(t, "", want, func(f fixture) error {
			_, _, err := f.CreateDedicated(buffer(16), req)
			return err
		})
	}
}

func TestRefusedSpecs(t *testing.T) {
	good := flat(pixel.RGBA8, 8, 8, 2)
	for want, s := range map[string]driver.Spec{
		"empty":             buffer(0),
		"not for buffers":   {Size: 1, Usage: driver.Sampled},
		"not for textures":  with(good, func(s *driver.Spec) { s.Usage = driver.Vertex }),
		"format is unknown": with(good, func(s *driver.Spec) { s.Format = 1 }),
		"shape 9":           with(good, func(s *driver.Spec) { s.Shape = 9 }),
		"not positive":      with(good, func(s *driver.Spec) { s.Width = 0 }),
		"1 to 4 levels":     with(good, func(s *driver.Spec) { s.Levels = 5 }),
		"only a volume":     with(good, func(s *driver.Spec) { s.Depth = 2 }),
		"have 2 layers":     with(good, func(s *driver.Spec) { s.Layers = 2 }),
		"have 7 layers":     drivertest.Texture(driver.CubeArray, pixel.R8, 4, 4, 7, 1),
		"square":            drivertest.Texture(driver.Cube, pixel.R8, 4, 2, 6, 1),
		"0 samples":         with(good, func(s *driver.Spec) { s.Samples = 0 }),
		"with one level":    with(good, func(s *driver.Spec) { s.Samples = 4 }),
		"content has 320":   with(good, func(s *driver.Spec) { s.Size = 1 }),
	} {
		refused(t, "", want, func(f fixture) error {
			_, err := f.Needs(s)
			return err
		})
	}
}

func TestRefusedBinds(t *testing.T) {
	image := flat(pixel.RGBA8, 8, 8, 1) // 512 bytes, half of a granularity page
	for _, c := range []struct {
		want         string
		spec         driver.Spec
		offset, size uint64
	}{
		{"aligned to 16", buffer(16), 8, 16},
		{"aligned to 256", driver.Spec{Size: 16, Usage: driver.Uniform}, 128, 256},
		{"needs 32 bytes", buffer(17), 0, 17},
		{"pass the end", buffer(32), 8176, 32},
		{"pass the end", buffer(32), math.MaxUint64 - 15, 32},
		{"overlaps a buffer", buffer(16), 2048, 16},
		{"overlaps a buffer", buffer(16), 2064, 16},
		{"overlaps a buffer", buffer(32), 2032, 32},
		{"overlaps a buffer", buffer(3000), 0, 3008},
		{"granularity page", image, 2560, 512},
		{"granularity page", buffer(16), 4096, 16},
		{"side of 20000", flat(pixel.R8, 20000, 1, 1), 0, 1024},
	} {
		refused(t, "", c.want, func(f fixture) error {
			m := f.block(vram, 8192)
			f.at(buffer(32), m, 2048)
			f.at(image, m, 4608)
			f.at(buffer(16), m, 5120)
			_, err := f.Create(c.spec, m, c.offset, c.size)
			return err
		})
	}
	for _, c := range []struct {
		layout, want string
		memory       func(fixture) driver.Memory
	}{
		{"mali-g52", "cannot be in memory type 2", func(f fixture) driver.Memory { return f.block(maliLazy, 512) }},
		{"nvidia-gtx660ti", "cannot be in memory type 9", func(f fixture) driver.Memory { return f.block(9, 512) }},
		{"", "never this device's", func(f fixture) driver.Memory {
			f.block(vram, 512)
			return open(t, Options{}).block(vram, 512)
		}},
		{"", "dedicated to another", func(f fixture) driver.Memory {
			o, m, err := f.CreateDedicated(image, driver.Request{Size: 512})
			f.ok(err)
			f.Destroy([]driver.Object{o})
			return m
		}},
	} {
		refused(t, c.layout, c.want, func(f fixture) error {
			_, err := f.Create(image, c.memory(f), 0, 512)
			return err
		})
	}
}

func TestRefusedFlushes(t *testing.T) {
	for _, call := range []func(*Driver, driver.Memory, uint64, uint64) error{(*Driver).Flush, (*Driver).Invalidate} {
		for _, c := range []struct {
			want         string
			req          driver.Request
			offset, size uint64
		}{
			{"not mapped", driver.Request{Type: maliCached, Size: 200}, 0, 64},
			{"is coherent", driver.Request{Size: 200, Map: true}, 0, 64},
			{"whole atoms", driver.Request{Type: maliCached, Size: 200, Map: true}, 8, 192},
			{"whole atoms", driver.Request{Type: maliCached, Size: 200, Map: true}, 0, 100},
			{"not a range", driver.Request{Type: maliCached, Size: 200, Map: true}, 128, 128},
			{"not a range", driver.Request{Type: maliCached, Size: 200, Map: true}, 0, 0},
		} {
			refused(t, "mali-g52", c.want, func(f fixture) error {
				m, err := f.Allocate(c.req)
				f.ok(err)
				return call(f.Driver, m, c.offset, c.size)
			})
		}
		refused(t, "", "is freed", func(f fixture) error { return call(f.Driver, driver.Memory{}, 0, 64) })
	}
}

func TestRefusedOps(t *testing.T) {
	bc, many := flat(pixel.BC1, 10, 10, 2), with(flat(pixel.R8, 4, 4, 1), func(s *driver.Spec) { s.Samples = 4 })
	type things struct{ buf, other, fresh, many driver.Object }
	// Each case spoils a good upload.
	for want, spoil := range map[string]func(*driver.Op, things){
		"kind 9":             func(op *driver.Op, _ things) { op.Kind = 9 },
		"is destroyed":       func(op *driver.Op, _ things) { op.Src = driver.Object{} },
		"was made as {":      func(op *driver.Op, _ things) { op.Src.Offset = 8 },
		"not a buffer":       func(op *driver.Op, _ things) { op.Src = op.Dst },
		"not a texture":      func(op *driver.Op, x things) { op.Dst = x.buf },
		"the Spec is":        func(op *driver.Op, _ things) { op.Spec.Levels = 1 },
		"before its OpInit":  func(op *driver.Op, x things) { op.Dst = x.fresh },
		"had its OpInit":     func(op *driver.Op, _ things) { op.Kind = driver.OpInit },
		"without Spec.Mips":  func(op *driver.Op, _ things) { op.Kind = driver.OpMips },
		"cannot be copied":   func(op *driver.Op, x things) { *op = download(x.buf, x.many, many, 0) },
		"last level is 1":    func(op *driver.Op, _ things) { op.Region.Level = 2 },
		"it is empty":        func(op *driver.Op, _ things) { op.Region.Depth = 0 },
		"level's edge":       func(op *driver.Op, _ things) { op.Region.Layer = math.MaxUint32 },
		"whole blocks of 4":  func(op *driver.Op, _ things) { op.Region.Width = 6 },
		"not whole blocks":   func(op *driver.Op, _ things) { op.Region.Y, op.Region.Height = 2, 8 },
		"offset 4 is not":    func(op *driver.Op, _ things) { op.SrcOffset = 4 },
		"72 bytes at 32":     func(op *driver.Op, _ things) { op.SrcOffset = 32 },
		"101 bytes at 0":     func(op *driver.Op, x things) { *op = copyOp(x.other, x.buf, 101) },
		"buffer of 100":      func(op *driver.Op, x things) { *op = copyOp(x.buf, x.other, 101) },
		"0 bytes at 0":       func(op *driver.Op, x things) { *op = copyOp(x.buf, x.other, 0) },
		"to 9 overlaps itse": func(op *driver.Op, x things) { *op = copyOp(x.buf, x.buf, 10); op.DstOffset = 9 },
	} {
		refused(t, "", want, func(f fixture) error {
			var x things
			tex, _ := f.alone(bc, vram)
			x.buf, _ = f.alone(buffer(100), vram)
			x.other, _ = f.alone(buffer(200), vram)
			x.fresh, _ = f.alone(bc, vram)
			x.many, _ = f.alone(many, vram)
			ops := []driver.Op{initOp(tex, bc), initOp(x.many, many), upload(tex, x.buf, bc)}
			bad := ops[2]
			spoil(&bad, x)
			_, err := f.Submit(append(ops, bad))
			if serial := f.submit(ops...); serial != 1 {
				t.Errorf("%s: the failed submit took a serial", want)
			}
			return err
		})
	}
}

func TestRefusedQueueCalls(t *testing.T) {
	refused(t, "", "never submitted", func(f fixture) error { return f.Wait(1, 0) })
	refused(t, "", "another goroutine", func(f fixture) error {
		f.render.Lock()
		defer f.render.Unlock()
		_, err := f.Completed()
		return err
	})
	f := open(t, Options{})
	f.ok(f.Close())
	_, err := f.Allocate(driver.Request{Size: 1})
	wantRefusal(t, "Allocate", err, "closed")
}

func TestFaultsThatOnlyCloseCanTell(t *testing.T) {
	for want, misuse := range map[string]func(fixture, []driver.Object, driver.Memory){
		"16 bytes was never destroyed": func(fixture, []driver.Object, driver.Memory) {},
		"64 bytes of type 0 was never": func(f fixture, o []driver.Object, _ driver.Memory) { f.Destroy(o) },
		"still holds a buffer":         func(f fixture, _ []driver.Object, m driver.Memory) { f.Free(m) },
		"is destroyed": func(f fixture, o []driver.Object, m driver.Memory) {
			f.Destroy(o)
			f.at(buffer(16), m, 0) // It takes the slot of o[1].
			f.Destroy(o[1:])
		},
		"is freed": func(f fixture, o []driver.Object, m driver.Memory) {
			f.Destroy(o)
			f.Free(m)
			f.Free(m)
		},
		"16 bytes is in use by submit 1": func(f fixture, o []driver.Object, _ driver.Memory) {
			f.submit(copyOp(o[0], o[1], 16))
			f.Destroy(o[1:])
		},
		"memory is in use by submit 1": func(f fixture, o []driver.Object, m driver.Memory) {
			f.submit(copyOp(o[0], o[1], 16))
			f.Destroy(o)
			f.Free(m)
		},
		"and 87 more": func(f fixture, _ []driver.Object, _ driver.Memory) { f.Destroy(make([]driver.Object, 100)) },
	} {
		f := open(t, Options{Latency: 1})
		m := f.block(vram, 64)
		misuse(f, []driver.Object{f.at(buffer(16), m, 0), f.at(buffer(16), m, 16)}, m)
		wantRefusal(t, "Close", f.Close(), want)
	}
}
