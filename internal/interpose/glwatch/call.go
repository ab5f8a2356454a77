package glwatch

import (
	"github.com/resmgr/resmgr/internal/interpose/stream"
)

// op is what a call does. These are numbered as in native/c/gl.h, and so are the words.
type op uint64

const (
	opCreate op = iota
	opDestroy
	opTerminate
	opCurrent
	opSwap
	opLabel
	opNewTextures
	opDeleteTextures
	opDeleteBuffers
	opDeleteRenderbuffers
	opImage
	opStorage
	opSubimage
	opMipmap
	opView
	opImportTexture
	opChangeTexture
	opExposeTexture
	opGetTexture
	opSamples
	opBufferData
	opBufferStorage
	opBufferSubdata
	opMapBuffer
	opGetBuffer
	opChangeBuffer
	opRenderbuffer
	opBinds
	opActiveTexture
	opBindTexture
	opBindUnit
	opBindImage
	opBindBuffer
	opBindIndexed
	opTexelBuffer
	opBindArray
	opDeleteArrays
	opAttribute
	opPointer
	opVertexBuffer
	opElementBuffer
	opBindFramebuffer
	opDeleteFramebuffers
	opAttachTexture
	opAttachRenderbuffer
	opDraw
	opDispatch
	opClear
	opBlit
	opBlitNamed
	opRead
)

const (
	wOp = iota
	wDone
	wTarget
	wName
	wOther
	wLevel
	wInternal
	wWidth
	wHeight
	wDepth
	wX
	wY
	wZ
	wFormat
	wType
	wSamples
	wSize
	wFlags
	wUploaded
	wContent
	wHashHigh
	wHashLow
)

const (
	contentUnknown = iota
	contentHashed
	contentZeros
)

const (
	texture2D               = 0x0DE1 // GL_TEXTURE_2D
	texture3D               = 0x806F // GL_TEXTURE_3D
	texture1DArray          = 0x8C18 // GL_TEXTURE_1D_ARRAY
	texture2DArray          = 0x8C1A // GL_TEXTURE_2D_ARRAY
	textureCube             = 0x8513 // GL_TEXTURE_CUBE_MAP
	firstFace               = 0x8515 // GL_TEXTURE_CUBE_MAP_POSITIVE_X
	lastFace                = 0x851A // GL_TEXTURE_CUBE_MAP_NEGATIVE_Z
	textureCubeArray        = 0x9009 // GL_TEXTURE_CUBE_MAP_ARRAY
	textureMultisampleArray = 0x9102 // GL_TEXTURE_2D_MULTISAMPLE_ARRAY
	texture1D               = 0x0DE0 // GL_TEXTURE_1D
	textureRectangle        = 0x84F5 // GL_TEXTURE_RECTANGLE
	textureMultisample      = 0x9100 // GL_TEXTURE_2D_MULTISAMPLE

	aTexture      = 0x1702 // GL_TEXTURE
	aBuffer       = 0x82E0 // GL_BUFFER
	aBufferEXT    = 0x9151 // GL_BUFFER_OBJECT_EXT
	aRenderbuffer = 0x8D41 // GL_RENDERBUFFER

	vertexBuffer   = 0x8892 // GL_ARRAY_BUFFER
	indexBuffer    = 0x8893 // GL_ELEMENT_ARRAY_BUFFER
	uniformBuffer  = 0x8A11 // GL_UNIFORM_BUFFER
	texelBuffer    = 0x8C2A // GL_TEXTURE_BUFFER
	drawBuffer     = 0x8F3F // GL_DRAW_INDIRECT_BUFFER
	dispatchBuffer = 0x90EE // GL_DISPATCH_INDIRECT_BUFFER
	countBuffer    = 0x80EE // GL_PARAMETER_BUFFER
	packBuffer     = 0x88EB // GL_PIXEL_PACK_BUFFER
	unpackBuffer   = 0x88EC // GL_PIXEL_UNPACK_BUFFER
	feedbackBuffer = 0x8C8E // GL_TRANSFORM_FEEDBACK_BUFFER
	storageBuffer  = 0x90D2 // GL_SHADER_STORAGE_BUFFER
	counterBuffer  = 0x92C0 // GL_ATOMIC_COUNTER_BUFFER
	queryBuffer    = 0x9192 // GL_QUERY_BUFFER

	firstUnit       = 0x84C0 // GL_TEXTURE0
	readFramebuffer = 0x8CA8 // GL_READ_FRAMEBUFFER
	drawFramebuffer = 0x8CA9 // GL_DRAW_FRAMEBUFFER

	streamDraw    = 0x88E0 // GL_STREAM_DRAW
	staticDraw    = 0x88E4 // GL_STATIC_DRAW
	dynamicDraw   = 0x88E8 // GL_DYNAMIC_DRAW
	readOnly      = 0x88B8 // GL_READ_ONLY
	mapRead       = 0x0001 // GL_MAP_READ_BIT
	mapPersistent = 0x0040 // GL_MAP_PERSISTENT_BIT
	sparseStorage = 0x0400 // GL_SPARSE_STORAGE_BIT_ARB
)

// call is an event of the shim's. Any word may hold anything.
type call struct{ *stream.Event }

func (c call) op() op                { return op(c.Word(wOp)) }
func (c call) enum(word int) uint32  { return uint32(c.Word(word)) }
func (c call) number(word int) int64 { return int64(c.Word(word)) }

// names is for the calls that take a list.
func (c call) names() []uint64 { return c.Words[min(wName, len(c.Words)):] }

// target returns a cube for each of its faces, and which face that is.
func (c call) target() (target uint32, face int) {
	if t := c.enum(wTarget); t >= firstFace && t <= lastFace {
		return textureCube, int(t - firstFace)
	}
	return c.enum(wTarget), 0
}

func (c call) extent() extent { return extent{c.number(wWidth), c.number(wHeight), c.number(wDepth)} }

// Size returns the width and height that a call gives an image.
func Size(e *stream.Event) (width, height uint64) { return e.Word(wWidth), e.Word(wHeight) }

// mipmapLevels returns the level that mipmaps are made from, and the last that may be made, if the context has such settings.
func (c call) mipmapLevels() (base, last int, known bool) {
	return int(min(c.Word(wLevel), mostLevels)), int(min(c.Word(wOther)-1, mostLevels)), c.Word(wOther) != 0
}

// kind is a space of names.
type kind uint8

const (
	none kind = iota
	texture
	buffer
	renderbuffer
)

func (k kind) String() string { return [...]string{"", "texture", "buffer", "renderbuffer"}[k] }

// kind returns that of the call's objects, or none.
func (c call) kind() kind {
	switch o, t := c.op(), c.enum(wTarget); {
	case o == opRenderbuffer, o == opDeleteRenderbuffers, (o == opLabel || o == opChangeTexture) && t == aRenderbuffer:
		return renderbuffer
	case o >= opBufferData && o <= opChangeBuffer, o == opDeleteBuffers, o == opLabel && (t == aBuffer || t == aBufferEXT):
		return buffer
	case o > opLabel && o <= opSamples, o == opLabel && t == aTexture:
		return texture
	}
	return none
}
