//go:build cgo

package vulkan

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
	"github.com/resmgr/resmgr/pixel"
)

// lastBlock is the bottom right block of level 0 of a texture that is 8 texels wide and has three rows of blocks.
func lastBlock(spec driver.Spec) driver.Region {
	return driver.Region{Layers: 1, X: 4, Y: 8, Width: 4, Height: spec.Height - 8, Depth: 1}
}

// Two copies to different levels cannot conflict. Once the layer agrees, overruns can go.
func TestValidationSeesAHazardBetweenLevels(t *testing.T) {
	if realdriver.Current() != "mesa26" {
		t.Skip("only the layer of `make test-drivers` has the fault")
	}
	var messages string
	d := openReal(t, Options{Validate: true, OnMessage: func(text string) { messages += text }})
	defer d.Close()
	buf, _, endBuffer := place(t, d, buffer(256))
	defer endBuffer()
	for height, want := range map[int]bool{10: true, 12: false} {
		messages = ""
		spec := drivertest.Texture(driver.Flat, pixel.BC7, 8, height, 1, 2)
		tex, _, endTexture := place(t, d, spec)
		b, err := d.takeBatch()
		check(t, err)
		rec, err := d.device.Begin(b)
		check(t, err)
		rec.Barrier(true, false, []vk.Transition{{Image: tex.Handle, Aspect: vk.AspectColor, Levels: 2, Layers: 1, To: vk.LayoutTransferDst}})
		rec.CopyImage(true, buf.Handle, 0, tex.Handle, vk.AspectColor, lastBlock(spec))
		rec.CopyImage(true, buf.Handle, 0, tex.Handle, vk.AspectColor, spec.Level(1))
		d.device.DestroyBatch(d.pool, b)
		endTexture()
		if strings.Contains(messages, "WRITE_AFTER_WRITE") != want {
			t.Errorf("with a height of %d, the layer says %q", height, messages)
		}
	}
}

func TestOnlyAnOverrunCostsABarrier(t *testing.T) {
	staging, tex := driver.Object{Handle: 1}, driver.Object{Handle: 2, Texture: true, Layout: vk.LayoutShaderRead}
	cut, whole := drivertest.Texture(driver.Flat, pixel.BC7, 8, 10, 1, 3), drivertest.Texture(driver.Flat, pixel.BC7, 8, 12, 1, 3)
	for name, c := range map[string]struct {
		spec   driver.Spec
		region driver.Region
		phases int32
	}{
		"a part of a row that is cut short": {cut, lastBlock(cut), 2},
		"all of that row":                   {cut, driver.Region{Layers: 1, Y: 8, Width: 8, Height: 2, Depth: 1}, 1},
		"a part of another row":             {cut, driver.Region{Layers: 1, X: 4, Y: 4, Width: 4, Height: 4, Depth: 1}, 1},
		"a part of a whole last row":        {whole, lastBlock(whole), 1},
	} {
		var p plan
		p.build([]driver.Op{
			upload(staging, tex, c.spec, c.region), upload(staging, tex, c.spec, c.spec.Level(1)), upload(staging, tex, c.spec, c.spec.Level(2)),
		})
		if p.phases != c.phases {
			t.Errorf("%s: %d phases, want %d", name, p.phases, c.phases)
		}
	}
}

func TestRandomCompressedRegionsPassValidation(t *testing.T) {
	d := openValidated(t)
	defer d.Close()
	const perSubmit, slot = 6, 1 << 14
	buf, _, endBuffer := place(t, d, buffer(perSubmit*slot))
	defer endBuffer()
	rng := rand.New(rand.NewPCG(7, 8))
	// span picks whole blocks along one side of a level.
	span := func(side, block uint32) (start, size uint32) {
		blocks := (side + block - 1) / block
		first := rng.Uint32N(blocks)
		return first * block, min((first+1+rng.Uint32N(blocks-first))*block, side) - first*block
	}
	for range 100 {
		shape, format := []driver.Shape{driver.Array, driver.Volume}[rng.IntN(2)], []pixel.Format{pixel.BC1, pixel.BC7}[rng.IntN(2)]
		spec := drivertest.Texture(shape, format, 1+rng.IntN(30), 1+rng.IntN(30), 1+rng.IntN(3), 0)
		if _, err := d.Needs(spec); err != nil && shape == driver.Volume {
			continue // Compressed volumes are optional.
		}
		tex, _, endTexture := place(t, d, spec)
		ops := []driver.Op{{Kind: driver.OpInit, Dst: tex, Spec: spec}}
		for range 10 {
			for i := range uint64(perSubmit) {
				r := spec.Level(rng.IntN(min(int(spec.Levels), 3)))
				r.X, r.Width = span(r.Width, 4)
				r.Y, r.Height = span(r.Height, 4)
				r.Z, r.Depth = span(r.Depth, 1)
				r.Layer, r.Layers = span(r.Layers, 1)
				ops = append(ops, []driver.Op{
					{Kind: driver.OpUpload, Src: buf, SrcOffset: i * slot, Dst: tex, Spec: spec, Region: r},
					{Kind: driver.OpDownload, Src: tex, Dst: buf, DstOffset: i * slot, Spec: spec, Region: r},
				}[rng.IntN(3)/2])
			}
			serial, err := d.Submit(ops)
			check(t, err)
			check(t, d.Wait(serial, time.Minute))
			if t.Failed() {
				t.Fatalf("the operations were %+v", ops)
			}
			ops = ops[:0]
		}
		endTexture()
	}
}
