//go:build cgo

package viewer

import (
	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/examples/internal/shaders"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

// Renderer draws on one graphics API. Its methods are called on the render thread,
// in the order in which they stand here. Stop follows every Start, and Close every
// Open, even one that failed.
type Renderer interface {
	// Hint sets GLFW's hints for the window that is about to be made.
	Hint(validate bool)
	// Open makes the API's device for the window, and attaches resmgr to it. If
	// onMessage is not nil, it gets every validation or debug message until Close
	// returns, on any goroutine.
	Open(window *glfw.Window, onMessage func(string)) (*device.Device, error)
	// Start makes what lasts until Stop, such as shaders.
	Start(m *resmgr.Manager) error
	// Resize follows the window to a size in pixels that is not zero, and tracks
	// its images in the Manager. It is called between frames, and before the first.
	Resize(width, height int) error
	// Draw clears the targets, runs the commands, resolves Color into Resolved,
	// and shows that in the window. It is called between BeginFrame and EndFrame,
	// and in a steady frame allocates nothing.
	Draw(p *Pass) error
	// Stop waits for the GPU, and ends what Start and Resize made.
	Stop() error
	// Close ends what Open made. The Manager and the Device are closed by then.
	Close() error
}

// The targets' formats and samples. Desktop GPUs have them all, but the APIs do not
// promise D32F with four samples: where it is missing, the target's create says so.
const (
	ColorFormat = pixel.RGBA8SRGB
	DepthFormat = pixel.D32F
	Samples     = 4
)

// FramesInFlight is the Manager's option of that name, in every Window.
const FramesInFlight = 2

// Pass is a frame as native objects. Any of them may differ from the last frame's,
// and a new one may have the number of one that is gone: cache by Serial alone.
type Pass struct {
	Width, Height int
	// Color and Depth are multisampled. All three have the usage RenderTarget
	// alone, and are to be left in the layout that they come in. The first row
	// is the top one.
	Color, Depth, Resolved resmgr.NativeTexture
	// Background is linear. Depth is cleared to 1.
	Background [4]float32
	Commands   []Command
}

// Command is one draw call with the program of package shaders. Each buffer is
// bound at its Offset.
type Command struct {
	State      State
	Attributes [shaders.NumAttributes]resmgr.NativeBuffer
	// IndexType is Uint16, Uint32, or zero for a draw without Indices.
	IndexType loader.ComponentType
	Indices   resmgr.NativeBuffer
	Count     int                 // of indices, or else of vertices
	Uniforms  resmgr.NativeBuffer // a shaders.Uniforms
	Textures  [shaders.NumSlots]resmgr.NativeTexture
	Samplers  [shaders.NumSlots]loader.Sampler
}

// State is the fixed-function state of a Command: the key of a Vulkan pipeline.
type State struct {
	Mode    loader.Mode
	Formats [shaders.NumAttributes]VertexFormat
	// Blend mixes colour by source alpha and one minus it, and alpha by one and
	// one minus source alpha. It also turns depth writes off.
	Blend     bool
	DepthTest bool // less or equal
	CullBack  bool
	// Clockwise says that front faces are clockwise as the viewer sees them. That
	// is Vulkan's meaning; OpenGL, whose y points up, calls them the opposite.
	Clockwise bool
}

// VertexFormat says how an attribute is stored.
type VertexFormat struct {
	Type       loader.ComponentType
	Components int
	Normalized bool
	Stride     int // zero: one value for all vertices
}
