//go:build cgo

package gl

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/gl/glcontext"
)

// Attach makes a driver on the calling thread's context.
func Attach(o Options) (driver.Driver, error) {
	if o.Debug {
		return nil, errors.New("the option Debug is for opengl.Open: the debug output of an attached context belongs to the application")
	}
	d, err := attach(o)
	if err == nil && o.SharedContext != nil {
		d.shared, err = share(o)
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

// Open makes a driver on a headless context of its own.
func Open(o Options) (driver.Driver, error) {
	if o.SharedContext != nil {
		return nil, errors.New("the option SharedContext is for opengl.Attach: no context of the application's shares objects with that of Open")
	}
	release, err := glcontext.Open(glcontext.Options{Debug: o.Debug})
	if errors.Is(err, glcontext.ErrTaken) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoDriver, err)
	}
	d, err := attach(o)
	if err == nil && o.Debug && !d.can.debug {
		err = fmt.Errorf("%s has no debug output, which takes OpenGL 4.3 or KHR_debug", d.info.Name)
	}
	if err != nil {
		release()
		return nil, err
	}
	d.release = release
	if o.Debug {
		stop := d.context.Listen(d.onMessage)
		gl.Enable(gl.DEBUG_OUTPUT)
		gl.Enable(gl.DEBUG_OUTPUT_SYNCHRONOUS)
		gl.DebugMessageControl(gl.DONT_CARE, gl.DONT_CARE, gl.DONT_CARE, 0, nil, true)
		d.release = func() {
			stop()
			release()
		}
	}
	return d, nil
}

func attach(o Options) (*Driver, error) {
	context, ok := glcontext.Current()
	if !ok {
		return nil, fmt.Errorf("%w: call runtime.LockOSThread and make a context current before opengl.Attach", ErrNoContext)
	}
	if o.GetProcAddress == nil {
		o.GetProcAddress = context.ProcAddress
	}
	if o.OnMessage == nil {
		o.OnMessage = func(message string) { fmt.Fprintln(os.Stderr, "resmgr: OpenGL:", message) }
	}
	getString := o.GetProcAddress("glGetString")
	if getString == nil {
		return nil, fmt.Errorf("%w: GetProcAddress does not find glGetString", ErrNoDriver)
	}
	text := glcontext.Version(getString)
	version := parseVersion(text)
	if version < 33 {
		return nil, fmt.Errorf("%w: the context's version is %q, and resmgr needs desktop OpenGL 3.3 or later", ErrNoDriver, text)
	}
	if err := load(o.GetProcAddress); err != nil {
		return nil, err
	}

	d := &Driver{context: context, onMessage: o.OnMessage, blocks: map[uint64][]byte{}}
	if err := d.begin(); err != nil {
		return nil, err
	}
	d.learn(version, text, o.VRAM)
	if err := d.end("asking for the context's limits"); err != nil {
		return nil, err
	}
	return d, nil
}

// parseVersion returns 41 for "4.1 Metal", and 0 for OpenGL ES, whose version starts with a word.
func parseVersion(text string) int {
	var major, minor int
	if _, err := fmt.Sscanf(text, "%d.%d", &major, &minor); err != nil {
		return 0
	}
	return major*10 + minor
}

// go-gl keeps entry points in globals, so they are loaded once: a second load
// would race with the calls of another context's thread.
var entryPoints struct {
	sync.Mutex
	missing map[string]bool // nil until they are loaded, and constant from then on
}

func load(lookup func(string) unsafe.Pointer) error {
	entryPoints.Lock()
	defer entryPoints.Unlock()
	if entryPoints.missing != nil {
		return nil
	}
	missing := map[string]bool{}
	noting := func(name string) unsafe.Pointer {
		p := lookup(name)
		if p == nil {
			missing[name] = true
		}
		return p
	}
	if err := gl.InitWithProcAddrFunc(noting); err != nil {
		return fmt.Errorf("%w: the context lacks the entry point %w", ErrNoDriver, err)
	}
	loadRaw(noting)
	entryPoints.missing = missing
	return nil
}
