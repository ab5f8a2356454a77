//go:build cgo

package gl_test

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/driver"
	gldriver "github.com/resmgr/resmgr/internal/driver/gl"
	"github.com/resmgr/resmgr/pixel"
)

var textureBindings = map[uint32]uint32{
	gl.TEXTURE_2D: gl.TEXTURE_BINDING_2D, gl.TEXTURE_2D_ARRAY: gl.TEXTURE_BINDING_2D_ARRAY, gl.TEXTURE_3D: gl.TEXTURE_BINDING_3D,
	gl.TEXTURE_CUBE_MAP: gl.TEXTURE_BINDING_CUBE_MAP, gl.TEXTURE_2D_MULTISAMPLE: gl.TEXTURE_BINDING_2D_MULTISAMPLE,
	gl.TEXTURE_2D_MULTISAMPLE_ARRAY: gl.TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY,
}

const units = 6

// disturb leaves an unusual value in every setting that could bear on a transfer.
func disturb(t *testing.T) {
	t.Helper()
	gl.BindVertexArray(generate(gl.GenVertexArrays))
	for _, target := range []uint32{
		gl.ARRAY_BUFFER, gl.ELEMENT_ARRAY_BUFFER, gl.UNIFORM_BUFFER, gl.COPY_READ_BUFFER, gl.COPY_WRITE_BUFFER, gl.PIXEL_PACK_BUFFER, gl.PIXEL_UNPACK_BUFFER,
	} {
		gl.BindBuffer(target, generate(gl.GenBuffers))
		gl.BufferData(target, 4, nil, gl.STREAM_DRAW)
	}
	sampler := generate(gl.GenSamplers)
	gl.SamplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, gl.NEAREST)
	for unit := range uint32(units) {
		gl.ActiveTexture(gl.TEXTURE0 + unit)
		gl.BindSampler(unit, sampler)
		for target := range textureBindings {
			gl.BindTexture(target, generate(gl.GenTextures))
		}
	}
	gl.BindFramebuffer(gl.FRAMEBUFFER, generate(gl.GenFramebuffers))
	gl.Scissor(1, 1, 1, 1)
	gl.ColorMask(false, true, false, false)
	for _, feature := range []uint32{gl.SCISSOR_TEST, gl.RASTERIZER_DISCARD, gl.BLEND} {
		gl.Enable(feature)
	}
	for i, name := range []uint32{
		gl.PACK_SWAP_BYTES, gl.PACK_LSB_FIRST, gl.PACK_SKIP_PIXELS, gl.PACK_SKIP_ROWS, gl.PACK_SKIP_IMAGES, gl.PACK_ROW_LENGTH, gl.PACK_IMAGE_HEIGHT,
		gl.UNPACK_SWAP_BYTES, gl.UNPACK_LSB_FIRST, gl.UNPACK_SKIP_PIXELS, gl.UNPACK_SKIP_ROWS, gl.UNPACK_SKIP_IMAGES, gl.UNPACK_ROW_LENGTH, gl.UNPACK_IMAGE_HEIGHT,
	} {
		gl.PixelStorei(name, int32(41+i))
	}
	gl.PixelStorei(gl.PACK_ALIGNMENT, 8)
	gl.PixelStorei(gl.UNPACK_ALIGNMENT, 8)
	if code := gl.GetError(); code != gl.NO_ERROR {
		t.Fatalf("error %#x", code)
	}
	for i := range uint32(integer(gl.NUM_EXTENSIONS)) {
		if gl.GoStr(gl.GetStringi(gl.EXTENSIONS, i)) == "GL_ARB_compressed_texture_pixel_storage" {
			for name := uint32(gl.UNPACK_COMPRESSED_BLOCK_WIDTH); name <= gl.PACK_COMPRESSED_BLOCK_SIZE; name++ {
				gl.PixelStorei(name, 8)
			}
		}
	}
	// Not every context has these.
	quietly(func() {
		const packInvertMESA, redScale, blueBias, depthScale = 0x8758, 0x0D14, 0x0D1B, 0x0D1E
		gl.PixelStorei(packInvertMESA, 1)
		gl.BindTexture(gl.TEXTURE_CUBE_MAP_ARRAY_ARB, generate(gl.GenTextures))
		for _, name := range []uint32{redScale, blueBias, depthScale} {
			gldriver.PixelTransfer(name, 0.25)
		}
		gl.GetError()
	})
}

// stateNames finds all that glGet can tell, by trying every number in the range of OpenGL's enums.
func stateNames() (names []uint32) {
	const lastMemoryNVX, firstMemoryATI, deviceLUID = 0x904B, 0x87FB, 0x9599
	values := make([]float64, 1024)
	quietly(func() {
		for name := range uint32(0xA000) {
			if name == deviceLUID || name == deviceLUID+1 {
				continue // Mesa 22 crashes on these two constants.
			}
			moving := name == gl.TIMESTAMP || lastMemoryNVX-name < 5 || name-firstMemoryATI < 3
			if gl.GetDoublev(name, &values[0]); gl.GetError() == gl.NO_ERROR && !moving {
				names = append(names, name)
			}
		}
	})
	return names
}

type dump map[[2]uint32][16]float64 // by name, and texture unit from 1

func dumpState(names []uint32) dump {
	all, values := dump{}, make([]float64, 1024)
	note := func(name, unit uint32) {
		clear(values[:16])
		gl.GetDoublev(name, &values[0])
		all[[2]uint32{name, unit}] = [16]float64(values)
	}
	for _, name := range names {
		note(name, 0)
	}
	defer gl.ActiveTexture(uint32(integer(gl.ACTIVE_TEXTURE)))
	for unit := range uint32(units) {
		gl.ActiveTexture(gl.TEXTURE0 + unit)
		note(gl.SAMPLER_BINDING, unit+1)
		for _, name := range textureBindings {
			note(name, unit+1)
		}
	}
	return all
}

func (before dump) changes(after dump) (all []string) {
	for key, was := range before {
		if is := after[key]; is != was {
			all = append(all, fmt.Sprintf("%#x from %v to %v", key, was[:4], is[:4]))
		}
	}
	return all
}

func TestNoCallChangesState(t *testing.T) {
	ok(t, attach(t, gldriver.Options{}).Close())
	disturb(t)
	names := stateNames()
	want := dumpState(names)
	gl.PixelStorei(gl.PACK_ALIGNMENT, 2)
	if changes := want.changes(dumpState(names)); len(changes) != 1 || len(names) < 250 {
		t.Fatalf("a dump of %d values sees one change as %v", len(names), changes)
	}
	gl.PixelStorei(gl.PACK_ALIGNMENT, 8)
	after := func(call string, err error) {
		t.Helper()
		ok(t, err)
		if changes := want.changes(dumpState(names)); changes != nil {
			t.Fatalf("%s changed %v", call, changes)
		}
	}

	d, err := gldriver.Attach(gldriver.Options{})
	after("Attach", err)
	dev := (*device.Device)(driver.NewDevice(d))
	m, err := resmgr.New(dev, resmgr.Options{StagingSize: 16 << 10, Report: io.Discard})
	after("New", err)
	for _, c := range []struct {
		desc resmgr.TextureDesc
		size int
	}{
		{resmgr.TextureDesc{Format: pixel.R8, Width: 5, Height: 5}, 25},
		{resmgr.TextureDesc{Format: pixel.RGBA8SRGB, Width: 99, Height: 70, Levels: 3, GenerateMips: true}, 99 * 70 * 4},
		{resmgr.TextureDesc{Format: pixel.RG16, Width: 5, Height: 5, Cube: true}, 25 * 4 * 6},
		{resmgr.TextureDesc{Format: pixel.RGB8, Width: 5, Height: 5, Depth: 3}, 25 * 3 * 3},
		{resmgr.TextureDesc{Format: pixel.BC4, Width: 8, Height: 8, Layers: 2}, 4 * 8 * 2},
		{resmgr.TextureDesc{Format: pixel.RGBA8, Width: 8, Height: 8, Samples: 4}, 0},
		{resmgr.TextureDesc{Format: pixel.D24, Width: 8, Height: 8, Samples: 4, Layers: 2}, 0},
	} {
		var pixels []byte
		if c.size > 0 {
			pixels = noise(c.size)
		}
		tex, err := m.NewTexture(c.desc, pixels)
		after("NewTexture", err)
		_, err = m.UseTexture(tex)
		after("UseTexture", err)
		if pixels != nil {
			got, err := m.ReadTexture(tex, 0)
			after("ReadTexture", err)
			same(t, c.desc.Format.String(), got, pixels)

			corner := resmgr.Region{Width: 4, Height: 4, Depth: 1, Layers: 1}
			w, h, bytes := c.desc.Format.Block()
			patch, got := noise(16/(w*h)*bytes), make([]byte, 16/(w*h)*bytes)
			after("WriteTexture", m.WriteTexture(tex, corner, patch, 0))
			after("BeginFrame", m.BeginFrame())
			read, err := m.StartReadTexture(tex, corner, got)
			after("StartReadTexture", err)
			after("EndFrame", m.EndFrame())
			after("Wait", read.Wait())
			same(t, "a corner of "+c.desc.Format.String(), got, patch)
		}
		after("Release", m.Release(tex))
		after("Flush", m.Flush())
	}

	data := noise(50001)
	b, err := m.NewBuffer(resmgr.BufferDesc{Size: uint64(len(data)), Usage: resmgr.Index}, data)
	after("NewBuffer", err)
	after("BeginFrame", m.BeginFrame())
	_, err = m.UseBuffer(b)
	after("UseBuffer", err)
	_, err = m.FrameData(data)
	after("FrameData", err)
	got := make([]byte, 100)
	read, err := m.StartReadBuffer(b, 7, got)
	after("StartReadBuffer", err)
	after("EndFrame", m.EndFrame())
	after("WaitIdle", m.WaitIdle())
	done, err := read.Poll()
	after("Done", err)
	if !done || !bytes.Equal(got, data[7:107]) {
		t.Errorf("done: %v, with % x", done, got)
	}
	got, err = m.ReadBuffer(b)
	after("ReadBuffer", err)
	same(t, "the buffer", got, data)
	after("Release", m.Release(b))
	after("Close", m.Close())
	after("the device's Close", dev.Close())
}

// A round trip cannot see a fault that the way back undoes, so the application looks for itself.
func TestTheApplicationSeesTheContent(t *testing.T) {
	m := manage(t, attach(t, gldriver.Options{}))
	gl.PixelStorei(gl.PACK_ALIGNMENT, 1)
	rows := noise(25)
	for _, c := range []struct {
		format         pixel.Format
		side           int
		pixels         []byte
		layout, scalar uint32
		want           []byte
	}{
		{pixel.R8, 5, rows, gl.RED, gl.UNSIGNED_BYTE, rows},
		{pixel.BGRA8, 1, []byte{1, 2, 3, 4}, gl.RGBA, gl.UNSIGNED_BYTE, []byte{3, 2, 1, 4}},
		{pixel.RGBA4, 1, []byte{0x34, 0x12}, gl.RGBA, gl.UNSIGNED_BYTE, []byte{0x11, 0x22, 0x33, 0x44}},
		{pixel.BGRA4, 1, []byte{0x34, 0x12}, gl.RGBA, gl.UNSIGNED_BYTE, []byte{0x33, 0x22, 0x11, 0x44}},
		{pixel.A1RGB5, 1, []byte{0x00, 0xFC}, gl.RGBA, gl.UNSIGNED_BYTE, []byte{255, 0, 0, 255}},
		{pixel.BGR10A2, 1, []byte{0xFF, 0x03, 0, 0}, gl.RGBA, gl.UNSIGNED_BYTE, []byte{0, 0, 255, 0}},
		{pixel.D24, 1, []byte{0x40, 0x40, 0x40, 0xFF}, gl.DEPTH_COMPONENT, gl.UNSIGNED_SHORT, []byte{0x40, 0x40}},
		{pixel.BC1, 1, []byte{0x00, 0xF8, 0, 0, 0, 0, 0, 0}, gl.RGBA, gl.UNSIGNED_BYTE, []byte{255, 0, 0, 255}},
	} {
		tex, err := m.NewTexture(resmgr.TextureDesc{Format: c.format, Width: c.side, Height: c.side}, c.pixels)
		ok(t, err)
		native, err := m.UseTexture(tex)
		ok(t, err)
		got := make([]byte, len(c.want))
		gl.BindTexture(native.Target, native.Name)
		gl.GetTexImage(native.Target, 0, c.layout, c.scalar, gl.Ptr(got))
		same(t, c.format.String(), got, c.want)
		if align := integer(gl.UNPACK_ALIGNMENT); align != 4 {
			t.Errorf("the unpack alignment is %d", align)
		}
	}

	holds := func(what string, native resmgr.NativeBuffer, want []byte) {
		got := make([]byte, native.Size)
		gl.BindBuffer(gl.UNIFORM_BUFFER, native.Name)
		gl.GetBufferSubData(gl.UNIFORM_BUFFER, int(native.Offset), len(got), gl.Ptr(got))
		gl.BindBufferRange(gl.UNIFORM_BUFFER, 0, native.Name, int(native.Offset), len(got))
		same(t, what, got, want)
	}
	var names []uint32
	ok(t, m.BeginFrame())
	for range 3 {
		data := noise(20)
		b, err := m.NewBuffer(resmgr.BufferDesc{Size: 20, Usage: resmgr.Uniform}, data)
		ok(t, err)
		native, err := m.UseBuffer(b)
		ok(t, err)
		holds("a buffer", native, data)
		names = append(names, native.Name)
		native, err = m.FrameData(data)
		ok(t, err)
		holds("frame data", native, data)
	}
	ok(t, m.EndFrame())
	if len(slices.Compact(names)) != 1 {
		t.Errorf("three small buffers lie in %v", names)
	}
}

func parameter(target, name uint32) (value int32) {
	gl.GetTexParameteriv(target, name, &value)
	return value
}

func TestTexturesAreComplete(t *testing.T) {
	d := attach(t, gldriver.Options{})
	m := manage(t, d)
	for f, want := range map[pixel.Format][3]int32{
		pixel.RGBA8: {2, gl.LINEAR_MIPMAP_LINEAR, gl.LINEAR},
		pixel.R32UI: {2, gl.NEAREST_MIPMAP_NEAREST, gl.NEAREST},
	} {
		tex, err := m.NewTexture(resmgr.TextureDesc{Format: f, Width: 64, Height: 64, Levels: 3}, nil)
		ok(t, err)
		native, err := m.UseTexture(tex)
		ok(t, err)
		gl.BindTexture(gl.TEXTURE_2D, native.Name)
		get := func(name uint32) int32 { return parameter(native.Target, name) }
		if got := [3]int32{get(gl.TEXTURE_MAX_LEVEL), get(gl.TEXTURE_MIN_FILTER), get(gl.TEXTURE_MAG_FILTER)}; got != want {
			t.Errorf("%v has the parameters %#x, want %#x", f, got, want)
		}
	}
	// TestOtherContexts reads this line.
	t.Logf("version %s, %d memory types, immutable %v", d.Info().Version, len(d.Info().Types), parameter(gl.TEXTURE_2D, gl.TEXTURE_IMMUTABLE_FORMAT) != 0)
}

func TestMipsIgnoreAndKeepTheTexturesParameters(t *testing.T) {
	m := manage(t, attach(t, gldriver.Options{}))
	tex, err := m.NewTexture(resmgr.TextureDesc{Format: pixel.RGBA8SRGB, Width: 4, Height: 4, Levels: 3, GenerateMips: true}, make([]byte, 64))
	ok(t, err)
	native, err := m.UseTexture(tex)
	ok(t, err)
	gl.BindTexture(gl.TEXTURE_2D, native.Name)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_BASE_LEVEL, 1)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAX_LEVEL, 1)
	quietly(func() {
		gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_SRGB_DECODE_EXT, gl.SKIP_DECODE_EXT)
		gl.GetError()
	})
	ok(t, m.WriteTexture(tex, resmgr.Region{}, bytes.Repeat([]byte{0, 0, 0, 255, 255, 255, 255, 255}, 8), 0))
	ok(t, m.GenerateMips(tex))
	got, err := m.ReadTexture(tex, 2)
	ok(t, err)
	// Half of full light is 188 on the sRGB curve.
	if got[0] < 186 || got[0] > 190 {
		t.Errorf("the last level is %v", got)
	}
	if base, last := parameter(gl.TEXTURE_2D, gl.TEXTURE_BASE_LEVEL), parameter(gl.TEXTURE_2D, gl.TEXTURE_MAX_LEVEL); base != 1 || last != 1 {
		t.Errorf("the levels are now %d to %d", base, last)
	}
}
