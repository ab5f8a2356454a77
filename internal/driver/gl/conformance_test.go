//go:build cgo

package gl_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
	gldriver "github.com/resmgr/resmgr/internal/driver/gl"
)

// Mesa reads its overrides once, so each kind of context takes a process. These tell a child which it is.
const (
	childVar         = "RESMGR_TEST_GL_CHILD"
	hiddenVar        = "RESMGR_TEST_GL_HIDDEN"
	compatibilityVar = "RESMGR_TEST_GL_COMPATIBILITY"
)

// No setting of the application's may change a result, so the suite runs under the worst.
func TestConformance(t *testing.T) {
	drivertest.Run(t, func(t *testing.T) driver.Driver {
		d := attach(t, gldriver.Options{})
		disturb(t)
		return d
	})
}

// child runs tests in a new process, and returns their log.
func child(t *testing.T, tests string, env ...string) string {
	t.Helper()
	if strings.Contains(strings.Join(env, " "), "MESA_") {
		testenv.SteersDriver(t)
	}
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run", tests)
	cmd.Env = append(append(os.Environ(), childVar+"=1", "GORACE=atexit_sleep_ms=0", "LIBGL_ALWAYS_SOFTWARE=1"), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, regexp.MustCompile(`(?m)^(=== |\s*--- PASS).*\n`).ReplaceAll(out, nil))
	}
	if why := regexp.MustCompile(`skipped for want of.*`).Find(out); why != nil {
		t.Skipf("%s", why)
	}
	return string(out)
}

func parentOnly(t *testing.T) {
	if os.Getenv(childVar) != "" {
		t.Skip("this is a child process")
	}
}

func without(extensions string) string {
	return "MESA_EXTENSION_OVERRIDE=-GL_" + strings.Join(strings.Fields(extensions), " -GL_")
}

func TestOtherContexts(t *testing.T) {
	parentOnly(t)
	const (
		after41 = `ARB_buffer_storage ARB_texture_buffer_range ARB_shader_image_load_store ARB_shader_storage_buffer_object ARB_compute_shader
			ARB_texture_compression_bptc ARB_ES3_compatibility KHR_texture_compression_astc_ldr ARB_internalformat_query2 KHR_robustness`
		// With texture storage go all the extensions that Mesa has always on.
		after33 = after41 + " ARB_texture_storage ARB_texture_cube_map_array ARB_ES2_compatibility EXT_texture_sRGB_decode"
		// Mesa cannot turn some extensions off alone, and serves the calls of others all the same.
		// With their entry points gone, a call that should not be made crashes.
		calls41 = hiddenVar + `=glBufferStorage glTexStorage2DMultisample glTexStorage3DMultisample glGetTextureSubImage
			glGetCompressedTextureSubImage glMemoryBarrier glGetGraphicsResetStatus glGetGraphicsResetStatusARB glGetInternalformativ`
		calls33 = calls41 + " glTexStorage2D glTexStorage3D"
	)
	for name, c := range map[string]struct {
		env  []string
		want string
	}{
		"3.3 bare":      {[]string{"MESA_GL_VERSION_OVERRIDE=3.3", without(after33), calls33}, `version 3\.3 .*3 memory types, immutable false`},
		"4.1 as macOS":  {[]string{"MESA_GL_VERSION_OVERRIDE=4.1", without(after41), calls41}, `version 4\.1 .*3 memory types, immutable true`},
		"3.3 extended":  {[]string{"MESA_GL_VERSION_OVERRIDE=3.3"}, `version 3\.3 .*2 memory types, immutable true`},
		"compatibility": {[]string{compatibilityVar + "=1"}, `Compatibility Profile.*2 memory types, immutable true`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if log := child(t, ".", c.env...); !regexp.MustCompile(c.want).MatchString(log) {
				t.Errorf("the context was not %s:\n%s", c.want, log)
			}
		})
	}
}

func TestAnOldContextIsRefused(t *testing.T) {
	if os.Getenv(childVar) == "" {
		makeContext(t) // with no driver at all, the refusal would be for that
		child(t, t.Name(), "MESA_GL_VERSION_OVERRIDE=2.1", compatibilityVar+"=1")
	} else if os.Getenv("MESA_GL_VERSION_OVERRIDE") == "2.1" {
		_, err := gldriver.Open(gldriver.Options{})
		wantError(t, err, gldriver.ErrNoDriver, "3.3")
		makeContext(t)
		_, err = gldriver.Attach(gldriver.Options{})
		wantError(t, err, gldriver.ErrNoDriver, `version is "2.1`)
	}
}

// Zink has both vendors' queries, and on lavapipe they tell its one heap.
func TestVendorQueries(t *testing.T) {
	const lavapipeHeap = 2 << 30
	if os.Getenv(childVar) == "" {
		for name, off := range map[string]string{"NVX": "ATI_meminfo", "ATI": "NVX_gpu_memory_info"} {
			t.Run(name, func(t *testing.T) { child(t, "^TestVendorQueries$", "GALLIUM_DRIVER=zink", without(off)) })
		}
	} else if os.Getenv("GALLIUM_DRIVER") == "zink" {
		d, err := gldriver.Open(gldriver.Options{Debug: true, OnMessage: func(message string) { t.Error(message) }})
		if err != nil {
			testenv.Missing(t, "Mesa's zink on lavapipe", err)
		}
		if in := d.Info(); !strings.Contains(in.Name, "zink") || in.Heaps[0].Size < lavapipeHeap || !in.Boundless || !d.Budgets(make([]driver.HeapBudget, 2)) {
			t.Errorf("got %+v", in)
		}
		ok(t, d.Close())
	}
}
