package resmgr

import (
	"cmp"
	"unsafe"

	"github.com/resmgr/resmgr/internal/engine"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// NativeTexture is a texture as the graphics API knows it.
type NativeTexture struct {
	// On Vulkan: the VkImage, a VkImageView of all of it, and the VkImageLayout
	// that it is in, and must be in again whenever the Manager submits.
	Image, View uint64
	Layout      uint32
	// On OpenGL: the texture's name, and the target to bind it to.
	Name, Target uint32
	// Level is the texture's level that is the native object's level 0: above 0
	// while an Evictable texture lacks its largest levels.
	Level uint32
	// Serial is never the same for two native objects, as the API's own numbers
	// may be. Key caches of descriptors and framebuffers by it.
	Serial uint64
}

// NativeBuffer is a buffer as the graphics API knows it. Always bind it at
// Offset, with Size: it is usually a range of a larger buffer.
type NativeBuffer struct {
	Buffer       uint64 // on Vulkan, the VkBuffer
	Name         uint32 // on OpenGL, the buffer's name
	Offset, Size uint64
	Address      uint64 // the VkDeviceAddress of a buffer with the usage Addressed, or of frame data
	Serial       uint64 // as in NativeTexture
}

// UseTexture returns the native texture, first submitting any writes that are
// queued for it. The result may be kept until the handle is released or Changed
// lists it. A Movable or Evictable texture needs this call in each frame that
// touches it, unless Options.Bindless is set. For an evicted texture it does not wait: it gives the levels that are
// resident, and has the others brought back. It waits only for an evicted buffer,
// or a texture with the usage Storage or RenderTarget. Render thread or, inside a frame, any goroutine.
func (m *Manager) UseTexture(t Texture) (native NativeTexture, err error) {
	if entry := m.engine.Cached(t.texture); entry != nil {
		native.set(&entry.Object)
		if entry.Serves(t.texture) {
			return native, nil
		}
	}
	var n engine.Native
	if err = m.engine.Use(t.texture, &n); err != nil {
		return NativeTexture{}, err
	}
	native.set(&n)
	return native, nil
}

func (t *NativeTexture) set(n *engine.Native) {
	t.Level, t.Serial = uint32(n.Level), n.Serial
	if n.OpenGL {
		t.Name, t.Target = uint32(n.Handle), n.Layout
	} else {
		t.Image, t.View, t.Layout = n.Handle, n.View, n.Layout
	}
}

// NativeVirtual is what resmgrVirtual in shaders/resmgr.glsl samples. Neither texture ever changes.
type NativeVirtual struct {
	// Texels is a 2D array: the sparse texture, or the atlas that it shares with others of its format.
	// Table is a 2D texture of unsigned integers, which says what is resident, and where.
	Texels, Table NativeTexture
	Sparse        bool
}

// UseVirtual is UseTexture for a virtual texture. It waits for no tile. The
// result may be kept until the handle is released. Render thread or, inside a frame, any goroutine.
func (m *Manager) UseVirtual(t Texture) (native NativeVirtual, err error) {
	var n engine.NativeVirtual
	if err = m.engine.UseVirtual(t.texture, &n); err == nil {
		native.Texels.set(&n.Texels)
		native.Table.set(&n.Table)
		native.Sparse = n.Sparse
	}
	return native, err
}

// UseBuffer is UseTexture for a buffer.
func (m *Manager) UseBuffer(b Buffer) (native NativeBuffer, err error) {
	if entry := m.engine.Cached(b.buffer); entry != nil {
		native.set(&entry.Object)
		if entry.Serves(b.buffer) {
			return native, nil
		}
	}
	var n engine.Native
	if err = m.engine.Use(b.buffer, &n); err != nil {
		return NativeBuffer{}, err
	}
	native.set(&n)
	return native, nil
}

func (b *NativeBuffer) set(n *engine.Native) {
	b.Offset, b.Size, b.Address, b.Serial = n.Offset, n.Size, n.View, n.Serial
	if n.OpenGL {
		b.Name = uint32(n.Handle)
	} else {
		b.Buffer = n.Handle
	}
}

// PeekTexture is UseTexture that does not count as a use: nothing is brought back, kept or waited for. If the
// texture has no native object at present, the error is ErrPending, and Changed lists it once it has one.
func (m *Manager) PeekTexture(t Texture) (native NativeTexture, err error) {
	var n engine.Native
	if err = m.engine.Peek(t.texture, &n); err == nil {
		native.set(&n)
	}
	return native, err
}

// PeekBuffer is PeekTexture for a buffer.
func (m *Manager) PeekBuffer(b Buffer) (native NativeBuffer, err error) {
	var n engine.Native
	if err = m.engine.Peek(b.buffer, &n); err == nil {
		native.set(&n)
	}
	return native, err
}

// MarkUsed counts a use of each resource in this frame, so that it is kept or brought back, and fetches nothing.
// It passes over stale handles, and returns the error of the first. Render thread or, inside a frame, any goroutine.
func (m *Manager) MarkUsed(textures []Texture, buffers []Buffer) error {
	return cmp.Or(m.engine.MarkUsed(handlesOf(textures)), m.engine.MarkUsed(handlesOf(buffers)))
}

// handlesOf relies on a Texture and a Buffer being a handle and nothing else.
func handlesOf[R Texture | Buffer](all []R) []registry.Handle {
	return unsafe.Slice((*registry.Handle)(unsafe.Pointer(unsafe.SliceData(all))), len(all))
}

var _, _ [unsafe.Sizeof(registry.Handle{})]byte = [unsafe.Sizeof(Texture{})]byte{}, [unsafe.Sizeof(Buffer{})]byte{}

// Changed returns the handles that have had a new native object since the frame
// before, by a move, an eviction, streaming or a Replace. Call Use or Peek on each, and update what held the old
// object: descriptors, framebuffers, vertex arrays, addresses. This frame must
// not use the old one. The slices are good until the next BeginFrame. Render thread.
func (m *Manager) Changed() ([]Texture, []Buffer) {
	return m.changedTextures, m.changedBuffers
}

// FrameData copies uniforms, dynamic vertices or any other data of one frame to
// mapped memory, and returns where it is. The range suits Vertex, Index, Uniform,
// Storage and Indirect use, has an Address if the device gives any, is good until EndFrame, and needs no release.
//
// The ranges come from one buffer, as from a ring. When the frames in flight
// fill that, a larger one replaces it, so look at the buffer returned each time.
// Any goroutine, inside a frame.
func (m *Manager) FrameData(data []byte) (native NativeBuffer, err error) {
	var n engine.Native
	err = m.engine.FrameData(data, &n)
	native.set(&n)
	return native, err
}

// MapFrameData is FrameData for size bytes that the caller writes in place, before it submits
// what reads them. They need no flush. They are not zeroed, and may be slow to read.
func (m *Manager) MapFrameData(size int) (data []byte, native NativeBuffer, err error) {
	var n engine.Native
	data, err = m.engine.MapFrameData(size, &n)
	native.set(&n)
	return data, native, err
}
