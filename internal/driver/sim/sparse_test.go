package sim

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
	"github.com/resmgr/resmgr/pixel"
)

const tileBytes = driver.TileBytes

// tiled is a sparse texture whose tail and first tile lie, in that order, at the start of a block of four tiles.
type tiled struct {
	fixture
	spec           driver.Spec
	texture, stage driver.Object
	memory         driver.Memory
}

func newTiled(t *testing.T) tiled {
	f := tiled{fixture: open(t, Options{Layout: "steam-deck", Latency: 2, TransferQueue: true}), spec: flat(pixel.RGBA8, 512, 512, 0)}
	var err error
	f.texture, _, err = f.CreateSparse(f.spec)
	f.ok(err)
	f.memory = f.block(0, 4*tileBytes)
	f.stage, _ = f.alone(buffer(f.spec.Size), 2)
	f.ok(f.bind(driver.Bind{Tail: true, Memory: f.memory.Handle}, f.tile(0, tileBytes)))
	f.ok(f.Wait(f.submit(initOp(f.texture, f.spec)), 0))
	return f
}

func (f tiled) tile(x uint32, offset uint64) driver.Bind {
	return driver.Bind{X: x, Memory: f.memory.Handle, Offset: offset}
}

func (f tiled) bind(binds ...driver.Bind) error {
	for i := range binds {
		binds[i].Texture = f.texture
	}
	return f.Bind(binds)
}

func (f tiled) try(op driver.Op) error {
	_, err := f.Submit([]driver.Op{op})
	return err
}

func (f tiled) upload(x uint32) driver.Op {
	return with(upload(f.texture, f.stage, f.spec), func(op *driver.Op) { op.Region = f.spec.Tile(0, 0, x, 0) })
}

func TestSparseMisuseIsRefused(t *testing.T) {
	free := func(f tiled) error {
		f.Free(f.memory)
		return errors.Join(f.faults...)
	}
	for _, c := range []struct {
		want   string
		misuse func(f tiled) error
	}{
		{"aligned to 65536", func(f tiled) error { return f.bind(f.tile(1, 2*tileBytes+4096)) }},
		{"pass the end", func(f tiled) error { return f.bind(f.tile(1, 4*tileBytes)) }},
		{"no such part", func(f tiled) error { return f.bind(f.tile(4, 2*tileBytes)) }},
		{"no such part", func(f tiled) error { return f.bind(driver.Bind{Level: 3, Memory: f.memory.Handle}) }},
		{"no such part", func(f tiled) error { return f.bind(driver.Bind{Layer: 1, Memory: f.memory.Handle}) }},
		{"overlaps", func(f tiled) error { return f.bind(f.tile(1, tileBytes)) }},
		{"overlaps", func(f tiled) error { return f.bind(f.tile(1, 2*tileBytes), f.tile(2, 2*tileBytes)) }},
		{"overlaps", func(f tiled) error {
			_, err := f.Create(buffer(256), f.memory, tileBytes, 256)
			return err
		}},
		{"cannot be in memory type 0", func(f tiled) error {
			f.objects.get(f.texture.Handle).sparse.needs.Tile.Types = 2
			return f.bind(f.tile(1, 2*tileBytes))
		}},
		{"bound already", func(f tiled) error { return f.bind(f.tile(0, 2*tileBytes)) }},
		{"named twice", func(f tiled) error { return f.bind(driver.Bind{}, f.tile(0, 2*tileBytes)) }},
		{"it is not bound", func(f tiled) error { return f.bind(driver.Bind{X: 1}) }},
		{"only Destroy", func(f tiled) error { return f.bind(driver.Bind{Tail: true}) }},
		{"is not sparse", func(f tiled) error { return f.Bind([]driver.Bind{{Texture: f.stage}}) }},
		{"tile (1, 0) of level 0", func(f tiled) error { return f.try(f.upload(1)) }},
		{"is not bound", func(f tiled) error { return f.try(download(f.stage, f.texture, f.spec, 1)) }},
		{"is not bound", func(f tiled) error { return f.Sample(f.texture, f.spec.Level(0)) }},
		{"main queue's alone", func(f tiled) error {
			_, err := f.Uploaders().Queue.Submit([]driver.Op{f.upload(0)})
			return err
		}},
		{"before its OpInit", func(f tiled) error {
			o, _, _ := f.CreateSparse(f.spec)
			return f.try(initOp(o, f.spec))
		}},
		{"in use by submit 2", func(f tiled) error {
			f.submit(f.upload(0))
			return f.bind(driver.Bind{})
		}},
		{"in use by submit 2", func(f tiled) error {
			f.ok(f.Sample(f.texture, f.spec.Tile(0, 0, 0, 0)))
			return f.bind(driver.Bind{})
		}},
		{"still holds", free},
		{"in use by submit 2", func(f tiled) error { // The unbind is not yet done.
			f.memory = f.block(0, tileBytes)
			f.ok(f.bind(f.tile(1, 0)))
			f.ok(f.bind(driver.Bind{X: 1}))
			return free(f)
		}},
	} {
		if err := c.misuse(newTiled(t)); !errors.Is(err, ErrMisuse) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want a refusal with %q", err, c.want)
		}
	}
}

func TestARefusedBindChangesNothing(t *testing.T) {
	f := newTiled(t)
	if f.bind(driver.Bind{}, f.tile(1, tileBytes), f.tile(2, 1)) == nil {
		t.Fatal("a misaligned tile was bound")
	}
	f.ok(f.try(f.upload(0)))
	f.ok(f.bind(f.tile(1, 2*tileBytes)))
}

func TestLayoutsHaveSparseResidencyOnlyWhereItIsKnown(t *testing.T) {
	var file bytes.Buffer
	if err := WriteLayout(&file, openLayout(t, "steam-deck"), "", Basis{Family: "amd-vangogh"}); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]uint64{
		"": 1 << 40, "steam-deck": 1<<32 - 4, writeLayout(t, file.String()): 1<<32 - 4, "nvidia-rtx4070-rebar": 1 << 40, "quest3-adreno740": 1<<32 - 1,
		"like:steam-deck": 0, "mali-g52": 0, "quest2-adreno650": 0, "apple-m1": 0, "../../../testdata/v1/layout.json": 0,
	} {
		if got := openLayout(t, name).Info().SparseSpace; got != want {
			t.Errorf("%q has %d bytes of address space, want %d", name, got, want)
		}
	}
}

// BenchmarkBind binds 100,000 tiles of a texture of 17 GiB in one call, and unbinds them in another.
func BenchmarkBind(b *testing.B) {
	f := open(b, Options{})
	o, _, err := f.CreateSparse(drivertest.Texture(driver.Array, pixel.RGBA8, 16384, 16384, 13, 0))
	f.ok(err)
	var binds, unbinds []driver.Bind
	var memory driver.Memory
	for i := range uint32(100_000) {
		if i%4096 == 0 {
			memory = f.block(vram, 4096*tileBytes)
		}
		tile := driver.Bind{Texture: o, Layer: i >> 14, X: i & 127, Y: i >> 7 & 127}
		unbinds = append(unbinds, tile)
		tile.Memory, tile.Offset = memory.Handle, uint64(i%4096)*tileBytes
		binds = append(binds, tile)
	}
	b.ReportAllocs()
	for b.Loop() {
		f.ok(f.Bind(binds))
		f.ok(f.Bind(unbinds))
	}
}

func TestInjectedFaultsReachSparseCalls(t *testing.T) {
	f, fault := newTiled(t), errors.New("injected")
	spy := drivertest.NewSpy(f.Driver)
	var calls []string
	spy.Fail(func(call string, _ int) error {
		calls = append(calls, call)
		return fault
	})
	_, _, created := spy.CreateSparse(f.spec)
	bound := spy.Bind([]driver.Bind{{Texture: f.texture, X: 1, Memory: f.memory.Handle, Offset: 2 * tileBytes}})
	if !errors.Is(created, fault) || !errors.Is(bound, fault) || strings.Join(calls, " ") != "CreateSparse Bind" {
		t.Errorf("%q gave %v and %v", calls, created, bound)
	}
	f.ok(f.bind(f.tile(1, 2*tileBytes))) // the failed call bound nothing
}
