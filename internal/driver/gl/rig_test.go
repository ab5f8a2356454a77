//go:build cgo

package gl_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver"
	gldriver "github.com/resmgr/resmgr/internal/driver/gl"
	"github.com/resmgr/resmgr/internal/driver/gl/glcontext"
)

// makeContext plays the application: it makes a context current, whose debug output fails the test.
func makeContext(t *testing.T) glcontext.Context {
	t.Helper()
	release, err := glcontext.Open(glcontext.Options{Debug: true, Compatibility: os.Getenv(compatibilityVar) != ""})
	if err != nil {
		testenv.Missing(t, "an OpenGL driver with EGL", err)
	}
	t.Cleanup(release)
	context, _ := glcontext.Current()
	t.Cleanup(context.Listen(func(message string) { t.Errorf("OpenGL: %s", message) }))
	return context
}

// attach makes a context and a driver, which lacks the entry points that the environment hides.
func attach(t *testing.T, o gldriver.Options) driver.Driver {
	t.Helper()
	context := makeContext(t)
	if hidden := strings.Fields(os.Getenv(hiddenVar)); len(hidden) > 0 {
		o.GetProcAddress = func(name string) unsafe.Pointer {
			if slices.Contains(hidden, name) {
				return nil
			}
			return context.ProcAddress(name)
		}
	}
	if o.OnMessage == nil {
		o.OnMessage = func(message string) { t.Errorf("the driver says: %s", message) }
	}
	d, err := gldriver.Attach(o)
	ok(t, err)
	gl.Enable(gl.DEBUG_OUTPUT_SYNCHRONOUS)
	gl.DebugMessageControl(gl.DONT_CARE, gl.DONT_CARE, gl.DONT_CARE, 0, nil, true)
	return d
}

// quietly runs calls that are meant to fail.
func quietly(f func()) {
	gl.Disable(gl.DEBUG_OUTPUT)
	defer gl.Enable(gl.DEBUG_OUTPUT)
	f()
}

// manage starts a Manager, and at the end closes it and the driver.
func manage(t *testing.T, d driver.Driver) *resmgr.Manager {
	t.Helper()
	dev := (*device.Device)(driver.NewDevice(d))
	m, err := resmgr.New(dev, resmgr.Options{Report: io.Discard})
	ok(t, err)
	t.Cleanup(func() {
		if err := m.Close(); err != nil && !errors.Is(err, resmgr.ErrLeaked) {
			t.Error(err)
		}
		ok(t, dev.Close())
	})
	return m
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, target error, words string) {
	t.Helper()
	if !errors.Is(err, target) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %q saying %q", err, target, words)
	}
}

func same(t *testing.T, what string, got, want []byte) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Errorf("%s: got % .24x, want % .24x", what, got, want)
	}
}

func noise(size int) []byte {
	b := make([]byte, size)
	for i := range b {
		b[i] = byte(rand.Uint32())
	}
	return b
}

func integer(name uint32) int32 {
	var values [4]int32
	gl.GetIntegerv(name, &values[0])
	return values[0]
}

func generate(gen func(int32, *uint32)) (name uint32) {
	gen(1, &name)
	return name
}
