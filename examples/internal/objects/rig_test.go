//go:build cgo

package objects

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// rig is a Manager on a device that fails the test at any message of validation.
type rig struct {
	*resmgr.Manager
	t        *testing.T
	gpu      *GPU // nil on OpenGL
	executes bool // content can be compared
	result   resmgr.Buffer
}

func newRig(t *testing.T, dev *device.Device, opts resmgr.Options) *rig {
	r := &rig{t: t, executes: !slices.Contains(realdriver.Chips(), realdriver.Current())}
	if h, err := vulkan.HandlesOf(dev); err == nil {
		r.gpu = On(h)
	}
	opts.Report = io.Discard
	var err error
	r.Manager, err = resmgr.New(dev, opts)
	r.ok(err)
	t.Cleanup(func() {
		if err := r.Close(); !errors.Is(err, resmgr.ErrLeaked) { // the tests leave their resources to it
			t.Errorf("Close gave %v", err)
		}
	})
	r.result, _ = r.buffer(resmgr.BufferDesc{Usage: resmgr.Storage}, make([]byte, 16))
	return r
}

// onVulkan runs a test on the system's driver, and on others of the bed. In a process on Mesa 26 it runs on that alone.
func onVulkan(t *testing.T, test func(*testing.T), others ...string) {
	if current := realdriver.Current(); current == "" || current == "mesa26" {
		t.Run("vulkan", test)
	}
	for _, driver := range others {
		realdriver.On(t, driver, test)
	}
}

func vulkanRig(t *testing.T) *rig { return newRig(t, testdev.Vulkan(t), resmgr.Options{}) }

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) texture(desc resmgr.TextureDesc, pixels []byte) resmgr.Texture {
	r.t.Helper()
	tex, err := r.NewTexture(desc, pixels)
	r.ok(err)
	return tex
}

func (r *rig) view(tex resmgr.Texture, v resmgr.View) resmgr.NativeTexture {
	r.t.Helper()
	native, err := r.UseView(tex, v)
	r.ok(err)
	return native
}

func (r *rig) whole(tex resmgr.Texture) resmgr.NativeTexture {
	r.t.Helper()
	native, err := r.UseTexture(tex)
	r.ok(err)
	return native
}

// buffer takes its size from the data, if there is any.
func (r *rig) buffer(desc resmgr.BufferDesc, data []byte) (resmgr.Buffer, resmgr.NativeBuffer) {
	r.t.Helper()
	desc.Size += uint64(len(data))
	b, err := r.NewBuffer(desc, data)
	r.ok(err)
	return b, r.native(b)
}

func (r *rig) native(b resmgr.Buffer) resmgr.NativeBuffer {
	r.t.Helper()
	native, err := r.UseBuffer(b)
	r.ok(err)
	return native
}

const (
	header     = "#version 450\n"
	resultGLSL = "layout(std430, binding = 1) buffer Result { vec4 result; };\n"
)

// compile returns the SPIR-V of a shader.
func (r *rig) compile(stage, source string, flags ...string) []byte {
	r.t.Helper()
	out := filepath.Join(r.t.TempDir(), "shader.spv")
	cmd := exec.Command("glslangValidator", append(flags, "-V", "--stdin", "-S", stage, "-o", out)...)
	if cmd.Err != nil {
		testenv.Missing(r.t, "glslangValidator", cmd.Err)
	}
	cmd.Stdin = strings.NewReader(source)
	if log, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("%v\n%s", err, log)
	}
	spirv, err := os.ReadFile(out)
	r.ok(err)
	return spirv
}

// shows fails unless an expression has a value, in a shader that has the view as t, of a type of sampler.
func (r *rig) shows(view resmgr.NativeTexture, sampler, expression string, want ...float32) {
	r.t.Helper()
	source := header + resultGLSL + "layout(local_size_x = 1) in; layout(binding = 0) uniform " + sampler + " t;\n" +
		"void main() { result = vec4(" + expression + "); }"
	result := r.native(r.result)
	if r.gpu != nil {
		r.ok(r.gpu.Compute(r.compile("comp", source), view, false, result))
	} else {
		text, free := gl.Strs(source + "\x00")
		defer free()
		program := gl.CreateShaderProgramv(gl.COMPUTE_SHADER, 1, text)
		defer gl.DeleteProgram(program)
		gl.UseProgram(program)
		gl.BindTexture(view.Target, view.Name)
		gl.BindBufferRange(gl.SHADER_STORAGE_BUFFER, 1, result.Name, int(result.Offset), int(result.Size))
		gl.DispatchCompute(1, 1, 1)
	}
	r.resultIs(expression, want...)
}

// resultIs compares the result's first values, to within half a step of an 8-bit colour.
func (r *rig) resultIs(what string, want ...float32) {
	r.t.Helper()
	data, err := r.ReadBuffer(r.result)
	r.ok(err)
	got := make([]float32, len(want))
	copy(resmgr.Bytes(got), data)
	if r.executes && !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 0.5/255 }) {
		r.t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func (r *rig) read(tex resmgr.Texture, region resmgr.Region, size int) []byte {
	r.t.Helper()
	got := make([]byte, size)
	read, err := r.StartReadTexture(tex, region, got)
	r.ok(err)
	r.ok(read.Wait())
	return got
}

// holds fails unless a region is so many copies of a texel.
func (r *rig) holds(tex resmgr.Texture, region resmgr.Region, count int, texel ...byte) {
	r.t.Helper()
	want := bytes.Repeat(texel, count)
	if got := r.read(tex, region, len(want)); r.executes && !bytes.Equal(got, want) {
		r.t.Errorf("%+v holds %v, want only %v", region, got, texel)
	}
}
