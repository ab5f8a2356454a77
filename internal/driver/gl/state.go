//go:build cgo

package gl

import "github.com/go-gl/gl/v3.3-core/gl"

// state changes the context's settings, and keeps the application's values
// until restore. Each is read at most once in a call, and only if it is needed.
type state struct {
	bindings []binding
	changed  []setting
	// What must hold for texels to pass tightly packed and unaltered.
	pack, unpack, transfer settings

	// Answers land here, since a local whose address goes to C is moved to the heap.
	ints  [4]int32
	float float32
	name  uint32
}

type binding struct {
	target, was, is uint32
	bind            func(target, name uint32)
}

type setting struct {
	name  uint32
	value float32
	set   func(name uint32, value float32)
}

type settings struct {
	wanted  []setting
	inForce bool
}

// Settings that go-gl's core profile has no name for.
const (
	packInvertMESA           = 0x8758
	unpackClientStorageAPPLE = 0x85B2

	mapColor, mapStencil, indexShift, indexOffset = 0x0D10, 0x0D11, 0x0D12, 0x0D13

	// The scales of the compatibility profile. Each is followed by its bias.
	redScale, greenScale, blueScale, alphaScale, depthScale = 0x0D14, 0x0D18, 0x0D1A, 0x0D1C, 0x0D1E
)

func (l *settings) want(set func(uint32, float32), value float32, names ...uint32) {
	for _, name := range names {
		l.wanted = append(l.wanted, setting{name, value, set})
	}
}

func (s *state) learn(o offer) {
	store := gl.PixelStoref
	s.pack.want(store, 1, gl.PACK_ALIGNMENT)
	s.pack.want(store, 0, gl.PACK_SWAP_BYTES, gl.PACK_ROW_LENGTH, gl.PACK_IMAGE_HEIGHT, gl.PACK_SKIP_PIXELS, gl.PACK_SKIP_ROWS, gl.PACK_SKIP_IMAGES)
	s.unpack.want(store, 1, gl.UNPACK_ALIGNMENT)
	s.unpack.want(store, 0, gl.UNPACK_SWAP_BYTES, gl.UNPACK_ROW_LENGTH, gl.UNPACK_IMAGE_HEIGHT, gl.UNPACK_SKIP_PIXELS, gl.UNPACK_SKIP_ROWS, gl.UNPACK_SKIP_IMAGES)
	if o.has(42, "ARB_compressed_texture_pixel_storage") {
		s.pack.want(store, 0, gl.PACK_COMPRESSED_BLOCK_WIDTH, gl.PACK_COMPRESSED_BLOCK_HEIGHT, gl.PACK_COMPRESSED_BLOCK_DEPTH, gl.PACK_COMPRESSED_BLOCK_SIZE)
		s.unpack.want(store, 0, gl.UNPACK_COMPRESSED_BLOCK_WIDTH, gl.UNPACK_COMPRESSED_BLOCK_HEIGHT, gl.UNPACK_COMPRESSED_BLOCK_DEPTH, gl.UNPACK_COMPRESSED_BLOCK_SIZE)
	}
	if o.has(never, "MESA_pack_invert") {
		s.pack.want(store, 0, packInvertMESA)
	}
	if o.has(never, "APPLE_client_storage") {
		s.unpack.want(store, 0, unpackClientStorageAPPLE)
	}
	if o.compatibility(s.get(gl.CONTEXT_PROFILE_MASK)) && !entryPoints.missing["glPixelTransferf"] {
		s.transfer.want(pixelTransfer, 0, mapColor, mapStencil, indexShift, indexOffset)
		for _, scale := range []uint32{redScale, greenScale, blueScale, alphaScale, depthScale} {
			s.transfer.want(pixelTransfer, 1, scale)
			s.transfer.want(pixelTransfer, 0, scale+1)
		}
	}
}

// get returns the first of up to four values.
func (s *state) get(name uint32) uint32 {
	s.ints[0] = 0
	gl.GetIntegerv(name, &s.ints[0])
	return uint32(s.ints[0])
}

// set gives a setting a value until restore.
func (s *state) set(want setting) {
	if gl.GetFloatv(want.name, &s.float); s.float != want.value {
		s.changed = append(s.changed, setting{want.name, s.float, want.set})
		want.set(want.name, want.value)
	}
}

func (s *state) enforce(l *settings) {
	if !l.inForce {
		l.inForce = true
		for _, want := range l.wanted {
			s.set(want)
		}
	}
}

func setEnabled(name uint32, value float32) {
	if value != 0 {
		gl.Enable(name)
	} else {
		gl.Disable(name)
	}
}

// packInto sends the texels of downloads, tightly packed, to a buffer, or with 0 to an address.
func (s *state) packInto(buffer uint32) {
	s.enforce(&s.pack)
	s.enforce(&s.transfer)
	s.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer)
}

// unpackFrom is packInto for uploads.
func (s *state) unpackFrom(buffer uint32) {
	s.enforce(&s.unpack)
	s.enforce(&s.transfer)
	s.bindBuffer(gl.PIXEL_UNPACK_BUFFER, buffer)
}

// bindingQueries names the query for what is bound to a target.
var bindingQueries = map[uint32]uint32{
	gl.COPY_READ_BUFFER:             gl.COPY_READ_BUFFER,
	gl.COPY_WRITE_BUFFER:            gl.COPY_WRITE_BUFFER,
	gl.PIXEL_PACK_BUFFER:            gl.PIXEL_PACK_BUFFER_BINDING,
	gl.PIXEL_UNPACK_BUFFER:          gl.PIXEL_UNPACK_BUFFER_BINDING,
	gl.TEXTURE_2D:                   gl.TEXTURE_BINDING_2D,
	gl.TEXTURE_2D_ARRAY:             gl.TEXTURE_BINDING_2D_ARRAY,
	gl.TEXTURE_3D:                   gl.TEXTURE_BINDING_3D,
	gl.TEXTURE_CUBE_MAP:             gl.TEXTURE_BINDING_CUBE_MAP,
	gl.TEXTURE_CUBE_MAP_ARRAY_ARB:   gl.TEXTURE_BINDING_CUBE_MAP_ARRAY_ARB,
	gl.TEXTURE_2D_MULTISAMPLE:       gl.TEXTURE_BINDING_2D_MULTISAMPLE,
	gl.TEXTURE_2D_MULTISAMPLE_ARRAY: gl.TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY,
}

func (s *state) bindBuffer(target, name uint32) { s.bind(gl.BindBuffer, target, name) }

// bindTexture binds to whichever unit is active.
func (s *state) bindTexture(target, name uint32) { s.bind(gl.BindTexture, target, name) }

func (s *state) bind(bind func(target, name uint32), target, name uint32) {
	i := 0
	for i < len(s.bindings) && s.bindings[i].target != target {
		i++
	}
	if i == len(s.bindings) {
		was := s.get(bindingQueries[target])
		s.bindings = append(s.bindings, binding{target, was, was, bind})
	}
	if b := &s.bindings[i]; b.is != name {
		b.is = name
		bind(target, name)
	}
}

// generate returns a new name from glGenBuffers or glGenTextures.
func (s *state) generate(gen func(int32, *uint32)) uint32 {
	s.name = 0
	gen(1, &s.name)
	return s.name
}

// deleteBuffer forgets that the buffer was bound, as its name may be given out again at once.
func (s *state) deleteBuffer(name uint32) {
	for i := range s.bindings {
		if b := &s.bindings[i]; b.is == name {
			b.is = unknown
		}
	}
	s.name = name
	gl.DeleteBuffers(1, &s.name)
}

const unknown = ^uint32(0)

func (s *state) deleteTexture(name uint32) {
	s.name = name
	gl.DeleteTextures(1, &s.name)
}

func (s *state) restore() {
	for _, b := range s.bindings {
		if b.is != b.was {
			b.bind(b.target, b.was)
		}
	}
	for _, c := range s.changed {
		c.set(c.name, c.value)
	}
	s.bindings, s.changed = s.bindings[:0], s.changed[:0]
	s.pack.inForce, s.unpack.inForce, s.transfer.inForce = false, false, false
}
