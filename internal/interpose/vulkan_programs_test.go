//go:build linux

package interpose_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/interpose"
	"github.com/resmgr/resmgr/report"
)

// alone runs a command without the interposers.
func alone(tb testing.TB, env []string, command ...string) (stdout, stderr string) {
	tb.Helper()
	var out, errs strings.Builder
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = slices.Concat(os.Environ(), []string{"XDG_RUNTIME_DIR=" + tb.TempDir()}, env), &out, &errs
	if err := cmd.Run(); err != nil {
		tb.Fatalf("%s: %v\n%s%s", command[0], err, &out, &errs)
	}
	return out.String(), errs.String()
}

// captured counts the calls that gfxreconstruct sees.
func captured(t *testing.T, env, command []string) map[string]uint64 {
	need(t, "gfxrecon-convert")
	file := filepath.Join(t.TempDir(), "run.gfxr")
	alone(t, append(env, "VK_INSTANCE_LAYERS=VK_LAYER_LUNARG_gfxreconstruct", "GFXRECON_CAPTURE_FILE_TIMESTAMP=false", "GFXRECON_CAPTURE_FILE="+file), command...)
	alone(t, nil, "gfxrecon-convert", file, "--output", file+".json")
	counts := map[string]uint64{}
	for _, m := range regexp.MustCompile(`"name": ?"(vk\w+)"`).FindAllStringSubmatch(contents(t, file+".json"), -1) {
		counts[m[1]]++
	}
	return counts
}

func TestRealVulkanPrograms(t *testing.T) {
	testenv.Heavy(t)
	hooked := regexp.MustCompile(`^vk((Allocate|Free)Memory|(Create|Destroy)(Buffer|Image|SwapchainKHR|Device)|Bind(Buffer|Image)Memory.*|QueuePresentKHR)$`)
	for _, line := range []string{
		"vkcube --c 20",
		"ffmpeg -v warning -init_hw_device vulkan=v -filter_hw_device v -f lavfi -i testsrc -frames:v 10 -vf format=rgba,hwupload,hwdownload,format=rgba -f framemd5 -",
	} {
		command := strings.Fields(line)
		t.Run(command[0], func(t *testing.T) {
			need(t, command[0])
			env := []string{display(t)}
			stdout, stderr := alone(t, env, command...)
			want := captured(t, env, command)
			eachBuild(t, func(t *testing.T, b build) {
				o := b.watch(t, interpose.Options{Env: env}, command...)
				s := o.ok(t)
				if o.stdout != stdout || o.stderr != stderr {
					t.Errorf("it printed\n%s%s\nand alone\n%s%s", o.stdout, o.stderr, stdout, stderr)
				}
				for function, n := range want {
					if hooked.MatchString(function) && calls(s, function) != n {
						t.Errorf("%s: %d calls, and gfxreconstruct saw %d", function, calls(s, function), n)
					}
				}
				if want["vkAllocateMemory"] == 0 || s.Frame != want["vkQueuePresentKHR"] || len(s.Leaks)+len(s.Run.AliveAtExit) > 0 || len(s.Timeline) < 2 {
					t.Error(text(t, s))
				}
				t.Log(s.Run.Calls)
			})
		})
	}
}

func TestZinkLeaksWhatValidationFinds(t *testing.T) {
	testenv.Heavy(t)
	need(t, "glmark2")
	env := []string{display(t), "GALLIUM_DRIVER=zink", "LIBGL_ALWAYS_SOFTWARE=1", validation}
	o := plain.watch(t, interpose.Options{Env: env}, "glmark2", "-s", "200x200", "-b", "texture:duration=0.1")
	want, got := map[string]int{}, map[string]int{}
	for _, m := range regexp.MustCompile(`For VkDevice \S+, Vk(DeviceMemory|Image|Buffer) \S+ has not been destroyed`).FindAllStringSubmatch(o.stdout+o.stderr, -1) {
		want[m[1]]++
	}
	s := o.ok(t)
	for _, l := range s.Leaks {
		got[map[report.Kind]string{report.Memory: "DeviceMemory", report.Texture: "Image", report.Buffer: "Buffer"}[l.Kind]] += l.Count
		if !strings.Contains(l.Stack[0].File, "glmark2") {
			t.Errorf("a leak is not at the program's call: %+v", l.Stack)
		}
	}
	if want["DeviceMemory"] == 0 || got["DeviceMemory"] != want["DeviceMemory"] || got["Image"] != want["Image"] || got["Buffer"] != want["Buffer"] {
		t.Errorf("reported %v, and validation %v\n%s", got, want, text(t, s))
	}
}

func TestVulkaninfoShowsTheTargetsHeap(t *testing.T) {
	need(t, "vulkaninfo")
	o := plain.watch(t, interpose.Options{Profile: limited(64 * mib), Enforce: true, Env: []string{"DISPLAY="}}, "vulkaninfo")
	if o.ok(t); !regexp.MustCompile(`memoryHeaps\[0\]:\s+size\s+= 67108864 `).MatchString(o.stdout) {
		t.Error(o.stdout[strings.Index(o.stdout, "memoryHeaps")+1:])
	}
}
