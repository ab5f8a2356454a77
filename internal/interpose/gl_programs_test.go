//go:build linux && (amd64 || arm64)

package interpose_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/interpose"
)

func TestRealGLPrograms(t *testing.T) {
	testenv.Heavy(t)
	_, batched, _ := strings.Cut(contents(t, "native/c/gl.h"), "OP_BINDS,") // binds and draws, which are not counted
	hooked := map[string]bool{}
	for _, h := range hooks(t) {
		hooked[h.name] = !strings.HasPrefix(h.op, "GET_") && (h.op == "READ" || !strings.Contains(batched, "OP_"+h.op+","))
	}
	for _, p := range []struct{ api, line, prints string }{
		{"gl", "glmark2 -s 200x200 --validate -b texture -b buffer:update-method=subdata -b desktop", "Validation: Success"},
		{"egl", "mpv --no-config --ao=null --vo=gpu --gpu-api=opengl --gpu-sw=yes --frames=10 --untimed --quiet av://lavfi:testsrc", "VO: [gpu] 320x240"},
	} {
		command := strings.Fields(p.line)
		t.Run(command[0], func(t *testing.T) {
			need(t, command[0], "apitrace")
			env := append([]string{display(t)}, llvmpipe...)
			stdout, stderr := alone(t, env, command...)
			eachBuild(t, func(t *testing.T, b build) {
				o := b.watch(t, interpose.Options{Env: env}, command...)
				if s := o.ok(t); o.stdout != stdout || o.stderr != stderr || !strings.Contains(stdout, p.prints) || len(s.Leaks) > 0 {
					t.Errorf("it printed\n%s%s\nand alone\n%s%s\n%s", o.stdout, o.stderr, stdout, stderr, text(t, s))
				}
			})

			// Both watch one run, since how often a player draws is up to the clock.
			file := filepath.Join(t.TempDir(), "run.trace")
			s := plain.watch(t, interpose.Options{Env: env}, slices.Concat([]string{"apitrace", "trace", "--api", p.api, "-o", file}, command)...).ok(t)
			dump, _ := alone(t, nil, "apitrace", "dump", "--verbose", "--color=never", file)
			want := map[string]uint64{}
			for _, m := range regexp.MustCompile(`(?m)^\d+ (?:@\d+ )?(\w+)\(`).FindAllStringSubmatch(dump, -1) {
				want[m[1]]++
			}
			for function, counted := range hooked {
				if counted && calls(s, function) != want[function] {
					t.Errorf("%s: %d calls, and apitrace saw %d", function, calls(s, function), want[function])
				}
			}
			if want["glTexImage2D"] == 0 {
				t.Errorf("apitrace saw %v", want)
			}
			t.Log(s.Run.Calls)
		})
	}
}
